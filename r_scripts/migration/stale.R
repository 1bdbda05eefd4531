# What a skipped statement would have changed is invalid, and a statement that uses it is skipped.
#
# An invalid variable is an active binding, so R itself says what depends on it: through functions,
# formulas and get(), and not through a column that merely shares its name.

stale <- new.env()

SECOND_IS_PATH <- paste0(
  "^(write([._].+|Lines|Bin)?|fwrite|saveRDS|saveWorkbook|export|dput|download\\.file|",
  "file\\.(copy|rename|append))$"
)
SHELLS <- c("system", "system2", "shell", "shell.exec", "pipe")
DRAWS <- paste0(
  "^(sample(\\.int|_n|_frac|\\.split)?|slice_sample|mvrnorm|createDataPartition|kmeans|",
  "r(norm|unif|binom|pois|exp|t|chisq|gamma|beta|mvnorm))$"
)
SETS_ANY_VARIABLE <- c("load", "source", "sys.source", "list2env", "eval")
CHANGES_IN_PLACE <- "^(set(names|attr|DT|DF|key|keyv|order|orderv|colorder|nafill)?|fix)$"

# Every call in `code` and in the script's functions that it names, each with whether it stands in
# a function, where `<-` sets nothing outside.
calls_in <- function(code) {
  found <- list()
  followed <- character()
  visit <- function(part, is_local) {
    if (is.name(part) || is.character(part) && length(part) == 1 && !is.na(part)) {
      name <- as.character(part)
      if (name %in% followed) return()
      followed <<- c(followed, name)
      if (is.function(value <- valid_value(name)) && is_scripts(environment(value))) {
        visit(body(value), TRUE)
      }
    } else if (is.call(part)) {
      if (function_name(part) == "%>%" && length(part) == 3) part <- unpiped(part)
      found[[length(found) + 1]] <<- list(call = part, is_local = is_local)
      lapply(as.list(part), visit, is_local || function_name(part) == "function")
    }
  }
  visit(code, FALSE)
  found
}

is_scripts <- function(env) !is.null(env) && identical(topenv(env), globalenv())

# A global variable's value. NULL if there is none, or it is invalid.
valid_value <- function(name) {
  is_name <- nzchar(name) && nchar(name, "bytes") < 1000 && !startsWith(name, "..")
  if (is_name) as_tracer(get0(name, globalenv(), inherits = FALSE))
}

# The tracer may look at an invalid variable, and finds NULL.
as_tracer <- function(code) {
  was <- script$evaluating
  on.exit(script$evaluating <- was)
  script$evaluating <- FALSE
  code
}

names_among <- function(parts) {
  is_name <- function(part) is.name(part) || is.character(part) && length(part) == 1
  found <- vapply(Filter(is_name, parts), as.character, "", USE.NAMES = FALSE)
  found[!is.na(found) & nzchar(found)]
}

# The variable in `names(x)[1]`. Prose that ends in a colon makes `Results:x` of the next line.
root_of <- function(target) {
  if (function_name(target) == ":") return(all.vars(target))
  if (is.call(target) && length(target) > 1) root_of(target[[2]]) else names_among(list(target))
}

variables_set_by <- function(call, is_local) {
  name <- function_name(call)
  parts <- as.list(call)[-1]
  first <- if (length(parts)) parts[[1]]
  unnamed <- if (is.null(names(parts))) parts else parts[!nzchar(names(parts))]
  in_place <- grepl(CHANGES_IN_PLACE, name) || name == "[" && ":=" %in% all.names(call)
  is_global <- !is_local || any(c(".GlobalEnv", "globalenv", "parent.frame") %in% all.names(call))
  if (name %in% c("source", "sys.source")) return(NA)
  if (name == "<<-" || in_place) return(root_of(first))
  if (name == "data") return(names_among(unnamed))
  # `e$x <- 1` in a function changes the environment e for everyone.
  if (is_local && name %in% c("<-", "=")) {
    return(Filter(function(root) is.environment(valid_value(root)), root_of(first)))
  }
  if (!is_global) return(NULL)
  if (name %in% c("<-", "=", "%<>%", "for")) return(root_of(first))
  if (name == "assign") return(if (is.character(first)) first else NA)
  if (name %in% c("rm", "remove")) return(names_among(unnamed))
  if (name %in% SETS_ANY_VARIABLE) NA
}

# The name of the file that a call writes, with * for what cannot be told.
files_written_by <- function(call, changing) {
  name <- function_name(call)
  if (name %in% c(SHELLS, "unzip", "untar")) return("*")
  has_path <- grepl(SECOND_IS_PATH, name)
  if (!has_path && !name %in% c("save", "cat", "dump", "capture.output")) return(NULL)
  parts <- as.list(call)[-1]
  labels <- if (is.null(names(parts))) character(length(parts)) else names(parts)
  path <- parts[labels %in% c("file", "path", "con", "to", "destfile")]
  unnamed <- parts[!nzchar(labels)]
  wanted <- if (any(labels %in% c("x", "object", "url", "from"))) 1 else 2
  if (!length(path) && has_path && length(unnamed) >= wanted) path <- unnamed[wanted]
  pattern <- function(code) {
    if (is.name(code) && !as.character(code) %in% changing) code <- valid_value(as.character(code))
    if (is.character(code) && length(code) == 1) return(code)
    joint <- c(paste0 = "", paste = "*", file.path = "/", here = "/")[function_name(code)]
    if (is.na(joint)) return("*")
    pieces <- as.list(code)[-1]
    pieces$sep <- NULL
    paste(vapply(pieces, pattern, ""), collapse = joint)
  }
  if (length(path)) file_name(pattern(path[[1]]))
}

# The mirrored functions that a call makes or hands on.
mirrored_in <- function(call) {
  name <- function_name(call)
  if (name %in% c("::", ":::")) {
    qualified <- paste(as.character(call)[-1], collapse = "::")
    return(if (qualified %in% script$mirrored) as.character(call[[3]]))
  }
  passed <- if (name %in% APPLIERS) names_among(as.list(call))
  named <- c(if (is.name(call[[1]])) name, Filter(function(one) is.null(valid_value(one)), passed))
  Filter(function(one) {
    found <- as_tracer(get0(one, globalenv(), mode = "function"))
    is.null(found) || identical(body(found), body(wrapper("", "", NULL, NULL)))
  }, intersect(named, sub(".*::", "", script$mirrored)))
}

# Such a value, an R6 object for one, can be changed by whatever it is handed to.
is_shared <- function(value) is.environment(value) || inherits(value, "DBIConnection")

# What is left of a statement that failed with this `stack`: in each pair of braces that it was in,
# the step that failed and those after it. A loop is left whole, since it had more turns to go.
not_yet_run <- function(code, stack) {
  running <- Filter(Negate(is.null), stack$srcrefs)
  entered <- Filter(function(at) is_scripts(environment(stack$functions[[at]])), seq_along(stack$calls))
  holds <- function(outer) any(vapply(running, function(inner) {
    identical(attr(inner, "srcfile"), attr(outer, "srcfile")) &&
      inner[1] * 1e6 + inner[2] >= outer[1] * 1e6 + outer[2] &&
      inner[3] * 1e6 + inner[4] <= outer[3] * 1e6 + outer[4]
  }, NA))
  rest <- function(part) {
    name <- function_name(part)
    if (name == "{") {
      at <- Position(holds, attr(part, "srcref")[-1])
      if (is.na(at)) return(part)
      steps <- as.list(part)[-seq_len(at)]
      left <- as.call(c(as.name("{"), rest(steps[[1]]), steps[-1]))
      return(with_definitions(left, as.list(part)[seq_len(at)][-1]))
    }
    if (length(entered) && identical(part, stack$calls[[entered[1]]])) {
      definition <- stack$functions[[entered[1]]]
      entered <<- entered[-1]
      return(as.call(c(as.name("{"), as.list(part)[-1], rest(body(definition)))))
    }
    if (!name %in% c("<-", "=", "if", "(", "print", "invisible")) return(part)
    as.call(c(part[[1]], lapply(as.list(part)[-1], rest)))
  }
  rest(code)
}

# The braces `code`, with the functions that it needs of those that the `earlier` steps defined.
with_definitions <- function(code, earlier) {
  is_needed <- vapply(lapply(earlier, assignment_in), function(assignment) {
    function_name(assignment$value) == "function" && assignment$name %in% all.names(code)
  }, NA)
  if (!any(is_needed)) return(code)
  with_definitions(as.call(c(as.list(code), earlier[is_needed])), earlier[!is_needed])
}

# The mirrored functions that `code` holds. A file that was to be sourced holds its calls for it.
held_in <- function(code) {
  calls <- lapply(calls_in(code), `[[`, "call")
  sourced <- unlist(lapply(Filter(function(call) function_name(call) == "source", calls), sourced_code))
  unique(unlist(lapply(c(calls, all_calls(sourced)), mirrored_in)))
}

# Makes invalid all that `code` would have changed.
invalidate <- function(code, cause) {
  found <- calls_in(code)
  calls <- lapply(found, `[[`, "call")
  called <- vapply(calls, function_name, "")
  variables <- unlist(lapply(found, function(one) variables_set_by(one$call, one$is_local)))
  # A data set that has just been loaded is sound, whatever failed afterwards.
  loaded <- unlist(lapply(calls[called == "data"], variables_set_by, FALSE))
  loaded <- setdiff(intersect(loaded, names(globalenv())), c(script$variables_before, variables[duplicated(variables)]))
  variables <- setdiff(variables, loaded)
  patterns <- unlist(lapply(calls, files_written_by, variables))
  functions <- unlist(lapply(lapply(calls, assignment_in), function(assignment) {
    if (function_name(assignment$value) == "function") assignment$name
  }))

  handed <- names_among(do.call(c, lapply(calls, function(call) as.list(call)[-1])))
  variables <- c(variables, Filter(function(name) is_shared(valid_value(name)), unique(handed)))
  if (anyNA(variables)) {
    everything <- Filter(function(name) !is.function(valid_value(name)), ls(globalenv()))
    variables <- c(variables[!is.na(variables)], everything)
  }
  for (name in unique(variables)) {
    invalidate_variable(name, globalenv(), cause, name %in% functions)
  }
  # The table that was not attached would have hidden the columns of those that are.
  if ("attach" %in% called) {
    for (at in which(!grepl("^(package:.*|\\.GlobalEnv|Autoloads|parity)$", search()))) {
      for (name in ls(at)) invalidate_variable(name, as.environment(at), cause)
    }
  }
  for (pattern in patterns[nzchar(patterns)]) invalidate_files(pattern, cause)
  if ("set.seed" %in% called || !is.null(script$seeded_state) && any(grepl(DRAWS, called))) {
    random_state()
    stale$random <- cause
  }
}

# It is valid again once something is assigned to it.
invalidate_variable <- function(name, env, cause, is_function = FALSE) {
  force(name); force(env); force(cause)
  hides_function <- !is_function && !is.function(valid_value(name)) &&
    as_tracer(exists(name, parent.env(globalenv()), mode = "function"))
  if (exists(name, env, inherits = FALSE)) rm(list = name, envir = env)
  makeActiveBinding(name, env = env, function(value) {
    if (!missing(value)) {
      rm(list = name, envir = env)
      assign(name, value, env)
    } else if (script$evaluating && (!hides_function || is_used_as_variable(name))) {
      skip_statement("variable", name = name, cause = cause)
    }
  })
}

# After `scale <- broken()`, R looks at that variable on its way to the function scale().
is_used_as_variable <- function(name) {
  if (!identical(stale$srcref, script$srcref)) {
    arguments <- lapply(calls_in(call("(", script$statement)), function(one) {
      as.list(one$call)[-seq_len(if (function_name(one$call) %in% c("<-", "=")) 2 else 1)]
    })
    list2env(list(srcref = script$srcref, variables = names_among(do.call(c, arguments))), stale)
  }
  name %in% stale$variables
}

invalidate_files <- function(pattern, cause) {
  literal <- gsub("([][{}()+?.^$|\\\\])", "\\\\\\1", tolower(pattern))
  regex <- paste0("^", gsub("*", ".*", literal, fixed = TRUE), "$")
  stale$files <- c(stale$files, list2env(list(regex = regex, cause = cause)))
}

note_rewritten <- function(path) {
  for (entry in stale$files) entry$rewritten <- union(entry$rewritten, tolower(file_name(path)))
}

refuse_stale_file <- function(path) {
  name <- tolower(file_name(path))
  for (entry in stale$files) {
    if (script$evaluating && grepl(entry$regex, name) && !name %in% entry$rewritten) {
      skip_statement("file", name = file_name(path), cause = entry$cause)
    }
  }
}

refuse_stale_draws <- function() {
  if (!is.null(stale$random) && !identical(script$state_before, globalenv()$.Random.seed)) {
    skip_statement("random", cause = stale$random)
  }
}
