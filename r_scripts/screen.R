# The screening project in plain R. It needs psych, GPArotation and DescTools.
#
#   Rscript screen.R DATA.csv OUT [KEY=VALUE]...
#
# DATA is a clean UTF-8 CSV file. The keys are those in screening/settings.R, and a value is a
# number, a word, or several words with commas between them: model_on=all k=3 exclude=id,notes.
# An order is given as levels.risk=low,medium,high, and a kind as kinds.region=nominal.

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
here <- dirname(gsub("~+~", " ", script, fixed = TRUE))
helpers <- file.path(here, "procedures", c("common.R", "random.R", "fa_parallel.R"))
for (file in c(helpers, dir(file.path(here, "screening"), full.names = TRUE))) {
  source(file, encoding = "UTF-8")
}
suppressPackageStartupMessages(library(GPArotation))
options(mc.cores = 1, warn = 1) # forked processes would not follow set.seed()

arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) < 2) stop("Usage: Rscript screen.R DATA.csv OUT [KEY=VALUE]...", call. = FALSE)
settings <- read_settings(arguments[-(1:2)])
data <- read.csv(
  arguments[1], check.names = FALSE, na.strings = c("", "NA"), fileEncoding = "UTF-8-BOM",
  row.names = if (settings$n_obs > 0) 1
)
if (names(data)[1] == "") names(data)[1] <- "row"

found <- screen_variables(data, settings)
kept <- found$variables$variable[found$variables$fate == "kept"]
cat("Kept", length(kept), "variables:", toString(kept), "\n")

dir.create(arguments[2], showWarnings = FALSE, recursive = TRUE)
save_table <- function(table, stem, row.names = !is.data.frame(table)) {
  if (is.null(table)) return(invisible())
  file <- file.path(arguments[2], paste0(stem, ".csv"))
  write.csv(table, file, row.names = row.names, na = "", fileEncoding = "UTF-8")
}
save_table(found$variables, "variables")
save_table(found$r, "correlation")
save_table(found$pairs, "pairs")
if (!is.null(found$x)) save_table(data[kept], "screened")
if (!is.null(found$x) && settings$bootstrap > 0) save_table(stability(found, settings), "stability")

if (!is.null(found$basis)) {
  checked <- suitability(found$basis$r, found$basis$n)
  if (!is.null(checked$kmo)) cat("KMO", checked$kmo$MSA, "Bartlett's p", checked$bartlett$p.value, "\n")
  cat("Components:", found$counts$components, "Factors:", found$counts$factors, "\n")
  models <- fit_models(found$basis, found$counts, settings)
  for (stem in names(models)) {
    for (part in c("loadings", "weights", "scores")) {
      save_table(models[[stem]][[part]], paste0(stem, "_", part))
    }
  }
  ranked_by <- models[startsWith(as.character(names(models)), settings$based_on)]
  if (length(ranked_by) > 0 && (settings$ranking || settings$case_groups > 0)) {
    save_table(judge_cases(ranked_by[[1]], settings), "cases")
  }
}
