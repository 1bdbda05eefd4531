# Rscript real_scripts.R CODE ROOT FUNCTION...
#
# Whether a script's statistical calls work in plain R, with none of r-parity. It is run as if it
# were pasted into the console, by someone who has put its data files at hand. The last lines of the
# output name the packages that R lacked and the calls that failed.

local({
  given <- commandArgs(trailingOnly = TRUE)
  lines <- readLines(given[1], encoding = "UTF-8")
  at_hand <- dir(given[2], recursive = TRUE, full.names = TRUE)
  statistical <- given[-(1:2)]
  analyses <- c("prcomp", "princomp", "factanal", "principal", "pca", "fa", "PCA")
  lacking <- failed <- worked <- character()
  pending <- list()

  is_pipe <- function(call) identical(call[[1]], quote(`%>%`))
  name_of <- function(call) {
    if (is.call(call) && is_pipe(call)) call <- call[[3]]
    sub(".*:", "", deparse(if (is.call(call)) call[[1]] else call)[1])
  }
  found <- function(path) {
    if (!is.character(path) || length(path) != 1 || file.exists(path)) return(path)
    c(at_hand[tolower(basename(at_hand)) == tolower(sub(".*[/\\\\]", "", path))], path)[1]
  }
  available <- function(...) {
    loading <- as.call(c(quote(library), as.list(sys.call())[-1]))
    is.null(attempt(call("invisible", loading), parent.frame()))
  }
  watched <- function(call, value) {
    pending <<- c(pending, call)
    force(value)
    pending <<- Filter(function(one) !identical(one, call), pending)
    worked <<- union(worked, name_of(call))
    value
  }
  prepared <- function(code, in_function = FALSE) {
    if (!is.call(code)) return(code)
    name <- name_of(code)
    if (grepl("^(install|update.packages|View$|fix$|windows$|[xX]11$|quartz$)", name)) return(quote(NULL))
    # These two tell nobody that a package is lacking, and p_load would go to CRAN for it.
    if (name == "require") return(as.call(c(available, as.list(code)[-1])))
    if (name == "p_load" && is.null(names(code))) {
      return(as.call(c(quote(c), lapply(as.list(code)[-1], function(one) as.call(c(available, one))))))
    }
    original <- code
    if (is_pipe(code) && name %in% statistical) {
      code[[2]] <- prepared(code[[2]], in_function)
    } else {
      for (at in seq_along(code)[-1]) {
        if (is.call(code[[at]])) code[at] <- list(prepared(code[[at]], in_function || name == "function"))
      }
    }
    if (grepl("^(read|load$|source$|fread$|import$|scan$|vroom$)", name) && length(code) > 1) {
      at <- c(which(names(code) %in% c("file", "path")), 2)[1]
      code[[at]] <- as.call(list(found, code[[at]]))
    }
    if (!name %in% statistical) return(code)
    if (!in_function) pending <<- c(pending, original)
    as.call(list(watched, call("quote", original), code))
  }
  attempt <- function(code, env = globalenv()) {
    tryCatch(
      withCallingHandlers(
        {
          outcome <- withVisible(eval(code, env))
          if (outcome$visible) print(outcome$value)
          NULL
        },
        packageNotFoundError = function(condition) lacking <<- union(lacking, condition$package)
      ),
      error = conditionMessage
    )
  }
  run <- function(statement) {
    pending <<- list()
    error <- attempt(prepared(statement))
    # A call may be sound, and the plot that it stands in not.
    for (call in if (!is.null(error)) unique(pending)) {
      if (is.null(attempt(call))) worked <<- union(worked, name_of(call)) else {
        failed <<- c(failed, paste0(deparse(call)[1], ": ", error))
      }
    }
  }

  grDevices::pdf(NULL)
  options(device = function(...) grDevices::pdf(NULL), mc.cores = 1)
  typed <- character()
  for (line in lines) {
    typed <- c(typed, line)
    statements <- tryCatch(str2expression(typed), error = conditionMessage)
    if (is.character(statements)) {
      if (grepl("end of input|INCOMPLETE_STRING", statements)) next
      holds <- grep(sprintf("^[^#]*\\b(%s)\\(", paste(statistical, collapse = "|")), typed)
      if (length(holds)) failed <- c(failed, paste0(typed[holds[1]], ": it does not parse"))
    } else {
      for (statement in statements) run(statement)
    }
    typed <- character()
  }
  if (!any(analyses %in% worked)) failed <- c(failed, "No PCA or factor analysis ran.")
  while (sink.number()) sink()
  cat("", sprintf("#lacking %s", lacking), sprintf("#failed %s", gsub("\\s+", " ", failed)), "#end", sep = "\n")
})
