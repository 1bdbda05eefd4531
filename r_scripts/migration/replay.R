# Reads the recording of a traced script. This runs in a fresh R, which the script has not touched.

recorded_nodes <- new.env()

# Every entry, without the values: those are asked for one by one.
parity_read_recording <- function(path) {
  connection <- file(path, "rb")
  on.exit(close(connection))
  entries <- list()
  # The last entry is cut short if R was killed while writing it.
  while (!is.null(entry <- tryCatch(unserialize(connection), error = function(condition) NULL))) {
    if (entry$kind == "node") {
      recorded_nodes[[as.character(entry$id)]] <- entry
      entry$type <- if (!is.null(entry$held)) value_type(entry$held[[1]])
      entry$held <- NULL
    }
    if (entry$kind == "file") entry$options <- Filter(is.atomic, entry$options)
    if (!is.null(entry$random)) entry$random$state <- as.double(entry$random$state)
    only_last <- entry$kind == "at" && length(entries) && entries[[length(entries)]]$kind == "at"
    entries[[length(entries) + !only_last]] <- entry
  }
  entries
}

recorded_value <- function(id) recorded_nodes[[as.character(id)]]$held[[1]]

value_type <- function(value) {
  if (inherits(value, "dist")) return("dist")
  if (inherits(value, c("hclust", "twins"))) return("tree")
  if (is.null(value) || is.data.frame(value) || is.atomic(value) && length(dim(value)) < 3) {
    return("data")
  }
  if (is.list(value) && !is.object(value)) "list" else class(value)[1]
}

parity_node_value <- function(id) value_for_python(recorded_value(id))

# A row for each object, of which the last has no merge.
recorded_tree <- function(tree) {
  table <- data.frame(
    left = c(tree$merge[, 1], NA), right = c(tree$merge[, 2], NA), height = c(tree$height, NA),
    order = tree$order
  )
  if (length(tree$labels)) table$label <- as.character(tree$labels)
  table
}

value_for_python <- function(value) {
  if (value_type(value) == "tree") return(recorded_tree(value))
  if (inherits(value, "dist")) {
    labelled <- !is.null(attr(value, "Labels"))
    return(if (labelled) as.matrix(value) else unname(as.matrix(value)))
  }
  if (is.data.frame(value)) {
    value <- as.data.frame(value)
    # A column may itself be a matrix, as after table$z <- scale(table$x).
    for (at in which(vapply(value, is.matrix, NA))) {
      if (ncol(value[[at]]) == 1) value[[at]] <- as.vector(value[[at]])
    }
  }
  value
}

# The procedure itself puts back the empty rows of na.exclude.
without_excluded <- function(fit) {
  if (!is.list(fit) || !inherits(fit[["na.action"]], "exclude")) return(fit)
  for (field in intersect(c("x", "scores"), names(Filter(is.matrix, fit)))) {
    fit[[field]] <- fit[[field]][-fit$na.action, , drop = FALSE]
  }
  fit
}

# A procedure's fields, from the result that the script got: the procedure's own R code runs, with
# its first call to the mirrored function answered from the recording.
parity_recorded_fields <- function(id, procedure, mirrored, scripts, arguments) {
  answered <- FALSE
  swapped <- new.env(parent = globalenv())
  swapped$getExportedValue <- function(ns, name) {
    original <- getExportedValue(ns, name)
    if (answered || paste0(ns, "::", name) != mirrored) return(original)
    function(...) {
      if (answered) return(original(...))
      answered <<- TRUE
      # For an option that R lacks, a procedure asks for an unrotated fit and rotates that itself.
      if (identical(list(...)[["rotate"]], "none") && !identical(arguments[["rotate"]], "none")) {
        stop("psych does not apply `normalize` to this rotation.", call. = FALSE)
      }
      without_excluded(recorded_value(id))
    }
  }
  swapped$`::` <- function(pkg, name) {
    swapped$getExportedValue(as.character(substitute(pkg)), as.character(substitute(name)))
  }
  for (script in scripts) source(script, local = swapped, encoding = "UTF-8")
  symbols <- sapply(names(arguments), as.name, simplify = FALSE)
  fields <- do.call(procedure, symbols, envir = list2env(arguments, parent = swapped))
  if (!answered) stop(procedure, " did not call ", mirrored)
  fields
}
