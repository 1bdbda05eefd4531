# What a script needs, found by reading it and the files that it sources, before anything runs.

LOADERS <- c("library", "require", "p_load")
# Names that mean nothing else. Many packages have an alpha or a pca.
PSYCH_ALONE <- c("principal", "fa", "fa.parallel", "KMO", "cortest.bartlett", "vss", "VSS")
INSTALLERS <- c(
  "utils::install.packages", "utils::update.packages", "utils::remove.packages",
  "utils::chooseCRANmirror", "BiocManager::install", "pak::pak", "pak::pkg_install",
  "renv::install", "renv::restore", "pacman::p_install",
  outer(c("devtools", "remotes"), c("::install_github", "::install_version"), paste0)
)

parity_script_needs <- function(code, folder) {
  before <- setwd(folder)
  on.exit(setwd(before))
  files$home <- normalizePath(folder)
  script$encoding <- "UTF-8"
  statements <- parsing_statements(code)
  followed <- list()
  repeat {
    sources <- Filter(function(call) function_name(call) == "source", all_calls(statements))
    new <- setdiff(sources, followed)
    if (length(new) == 0) break
    followed <- c(followed, new)
    statements <- c(statements, unlist(lapply(new, sourced_code)))
  }
  statements <- without_idle_functions(statements)
  named <- c(unlist(lapply(all_calls(statements), packages_named_by)), listed_packages(statements))
  packages <- unique(grep("^[A-Za-z][A-Za-z0-9.]*$", named, value = TRUE))
  tables <- grep("\\.(csv|tsv|txt|dat|data)$", strings_in(statements), TRUE, value = TRUE)
  list(
    packages = as.list(absent_packages(packages)),
    text_files = as.list(unique(unlist(lapply(Filter(is_path, unique(tables)), matching_files))))
  )
}

# A file of helpers may define hundreds of functions, each with its own packages, for one to be used.
without_idle_functions <- function(statements) {
  defined <- vapply(lapply(statements, assignment_in), function(assignment) {
    if (function_name(assignment$value) == "function") assignment$name else ""
  }, "")
  is_used <- defined == "" | grepl("^(print|plot|summary|predict|format)\\.", defined)
  repeat {
    words <- c(unlist(lapply(statements[is_used], all.names)), strings_in(statements[is_used]))
    if (!any(defined[!is_used] %in% words)) return(statements[is_used])
    is_used <- is_used | defined %in% words
  }
}

absent_packages <- function(names) {
  Filter(function(name) !nzchar(system.file(package = name)), as.character(names))
}

parsing_statements <- function(lines) {
  statements <- list()
  from <- 1
  while (from <= length(lines)) {
    block <- next_block(lines, from, "")
    statements <- c(statements, as.list(block$statements))
    from <- block$last + 1
  }
  statements
}

# The statements of the file that a call to source() names, if it can be found.
sourced_code <- function(call) {
  path <- paste(strings_in(as.list(call)[2]), collapse = "/")
  found <- if (is_path(path)) matching_files(path)
  if (length(found) == 1 && utils::file_test("-f", found)) {
    parsing_statements(iconv(readLines(found, warn = FALSE), "UTF-8", "UTF-8", sub = "x"))
  }
}

all_calls <- function(statements) {
  calls <- function(code) if (is.call(code)) c(code, unlist(lapply(as.list(code), calls)))
  unlist(lapply(statements, calls))
}

packages_named_by <- function(call) {
  name <- function_name(call)
  parts <- as.list(call)[-1]
  labels <- if (is.null(names(parts))) character(length(parts)) else names(parts)
  given <- parts[labels %in% c("", "package")]
  if (name %in% c("::", ":::")) {
    qualified <- paste(as.character(parts), collapse = "::")
    if (!qualified %in% c(INSTALLERS, "pacman::p_load")) as.character(parts[[1]])
  } else if (name %in% LOADERS) {
    if (name != "p_load") given <- utils::head(given, 1)
    if (loads_by_value(call)) unlist(Filter(is.character, given)) else names_among(given)
  } else if (name %in% c("requireNamespace", "loadNamespace", "data")) {
    unlist(Filter(is.character, if (name == "data") parts[labels == "package"] else given))
  }
}

loads_by_value <- function(call) {
  any(c("character.only", "char") %in% names(call)) && any(LOADERS %in% all.names(call))
}

# Scripts keep names in a vector, and hand it to a loop, to lapply or to a function of their own.
listed_packages <- function(statements) {
  assignments <- lapply(statements, assignment_in)
  assigned <- vapply(assignments, function(one) c(one$name, "")[1], "")
  loads <- vapply(statements, function(one) !is.null(Find(loads_by_value, all_calls(c(one)))), NA)
  is_function <- vapply(assignments, function(one) function_name(one$value) == "function", NA)
  helpers <- assigned[loads & is_function]
  calls_helper <- vapply(statements, function(one) any(helpers %in% all.names(one)), NA)
  users <- statements[loads | calls_helper]
  vectors <- lapply(assignments[assigned %in% unlist(lapply(users, all.vars))], `[[`, "value")
  is_list <- function(call) function_name(call) %in% c("c", "list", helpers)
  lists <- Filter(is_list, all_calls(c(users, vectors)))
  unlist(Filter(is.character, c(vectors, do.call(c, lapply(lists, as.list)))), use.names = FALSE)
}

# Installing is done beforehand: here it would change the R that is the reference.
package_wrappers <- function() {
  nothing <- function(original) function(...) invisible()
  # One package that is absent does not keep a loop or a block from loading the others.
  loading <- function(call, env) {
    if (is_caught()) return(eval(call, env))
    tryCatch(eval(call, env), packageNotFoundError = function(condition) {
      write_skipped(list(why = "package", name = condition$package))
      invalidate_masked(condition$package)
      invisible(FALSE)
    })
  }
  asking <- function(original) function(package, ...) {
    options <- match.call(original, as.call(list(original, "", ...)))
    is_bare <- identical(original, require) && !isTRUE(as.logical(options$character.only))
    name <- as.character(if (is_bare) substitute(package) else package)[1]
    found <- withVisible(do.call(original, list(name, ...)))
    if (!found$value) {
      adjust("went_round", name = name)
      if (identical(original, require)) invalidate_masked(name)
    }
    if (found$visible) found$value else invisible(found$value)
  }
  p_load <- function(..., char = NULL, character.only = FALSE, update, install) {
    given <- if (character.only) c(...) else as.character(substitute(list(...))[-1])
    for (name in c(given, char)) loading(call("library", name, character.only = TRUE), baseenv())
  }
  c(
    sapply(INSTALLERS, function(name) nothing, simplify = FALSE),
    "base::library" = function(original) function(...) {
      given <- as.list(sys.call())[-1]
      # RStudio writes the library of the author's machine into the call.
      if (is.character(given$lib.loc) && !any(dir.exists(given$lib.loc))) given$lib.loc <- NULL
      loading(as.call(c(original, given)), parent.frame())
    },
    "pacman::p_load" = function(original) p_load,
    "base::require" = asking,
    "base::requireNamespace" = asking,
    "base::try" = function(original) function(expr, ...) original(watching_for_absent(expr), ...),
    "base::tryCatch" = function(original) function(expr, ...) {
      if (missing(expr)) return(original(...))
      if (!any(c("error", "condition") %in% ...names())) return(original(expr, ...))
      original(watching_for_absent(expr), ...)
    }
  )
}

# R has functions of these names that do something else.
invalidate_masked <- function(package) {
  for (name in if (package %in% c("dplyr", "tidyverse")) c("filter", "lag")) {
    invalidate_variable(name, as.environment("parity"), current_place(), TRUE)
  }
}

# The script handles this error itself, and so may do another analysis than its author saw.
watching_for_absent <- function(code) {
  withCallingHandlers(code, error = function(condition) {
    failure <- describe_error(condition)
    if (failure$why %in% c("package", "function")) adjust("went_round", name = failure$name)
  })
}

# Its author may have ticked psych in RStudio, or had it through a package that is absent here.
attach_psych_for <- function(statement) {
  called <- intersect(setdiff(all.names(statement), all.vars(statement)), PSYCH_ALONE)
  unknown <- Filter(function(name) !exists(name, globalenv(), mode = "function"), called)
  is_definition <- function_name(assignment_in(statement)$value) == "function"
  if (length(unknown) && !is_definition && !any(c("psych", LOADERS) %in% all.names(statement))) {
    # At the end of the search path, where it hides nothing.
    suppressMessages(library("psych", pos = length(search()) - 1, character.only = TRUE))
    adjust("psych", name = unknown[1])
  }
}

# The packages that were loaded from outside R's own library.
note_packages <- function() {
  for (name in setdiff(loadedNamespaces(), c("base", script$packages))) {
    script$packages <- c(script$packages, name)
    if (is.na(suppressWarnings(utils::packageDescription(name, fields = "Priority"))) ||
        !is_within(getNamespaceInfo(name, "path"), .Library)) {
      write_entry("package", name = name, version = unname(getNamespaceVersion(name)))
    }
  }
}
