# The versions that the evidence records. A package that is missing is an error here, at the start.
parity_versions <- function() {
  loadNamespace("psych")
  packages <- c("psych", "GPArotation", "DescTools", "MASS")
  c(
    list(R = as.character(getRversion())),
    sapply(packages, function(name) as.character(utils::packageVersion(name)), simplify = FALSE),
    list(
      rpy2 = Sys.getenv("PARITY_RPY2"),
      BLAS = basename(extSoftVersion()[["BLAS"]]),
      LAPACK = La_version(),
      platform = R.version$platform
    )
  )
}
