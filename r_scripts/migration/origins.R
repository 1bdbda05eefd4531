# Where a value came from, found by reading the code around a call and never by running it again.
# An origin is only a suggestion: the port uses it after proving that it gives the same value.

top_level <- new.env()

# These may leave an argument unevaluated, as may the script's own functions. Looking inside could
# force a promise that the script never forces.
LAZY <- c(
  "if", "switch", "&&", "||", "function", "{", "for", "while", "repeat", "<-", "=", "<<-", "~",
  "quote", "bquote", "substitute", "expression", "try", "tryCatch", "local", "missing"
)
PIPES <- c("%>%", "%<>%")

function_name <- function(call) {
  head <- if (is.call(call)) call[[1]]
  if (is.call(head) && function_name(head) %in% c("::", ":::")) head <- head[[3]]
  if (is.name(head) || is.character(head)) as.character(head) else ""
}

# `x %>% f(y)` as `f(x, y)`.
unpiped <- function(call) {
  stage <- call[[3]]
  if (!is.call(stage) || function_name(stage) %in% c("::", ":::")) stage <- as.call(list(stage))
  parts <- as.list(stage)
  dotted <- function_name(stage) == "{" || any(vapply(parts, identical, NA, quote(.)))
  if (!dotted) stage <- as.call(append(parts, quote(.), 1))
  if (function_name(stage) == "{" && length(stage) == 2) stage <- stage[[2]]
  do.call(substitute, list(stage, list(. = call[[2]])))
}

# The variable that a statement sets, and its new value as an expression. NULL for other statements.
assignment_in <- function(statement) {
  operator <- function_name(statement)
  if (!operator %in% c("<-", "=", "%<>%")) return(NULL)
  target <- statement[[2]]
  value <- if (operator == "%<>%") statement else statement[[3]]
  while (is.call(target) && length(target) > 1) {
    setter <- as.name(paste0(function_name(target), "<-"))
    value <- as.call(c(setter, as.list(target)[-1], list(value = value)))
    target <- target[[2]]
  }
  if (is.name(target) || is.character(target)) list(name = as.character(target), value = value)
}

# The parts of `code` that enclose `call`, outermost first, or NULL if it is not there.
path_to <- function(call, code) {
  if (identical(code, call)) return(list(code))
  for (at in seq_along(if (is.call(code)) code)) {
    path <- if (is.call(code[[at]])) path_to(call, code[[at]])
    if (!is.null(path)) return(c(list(code), path))
  }
}

# The assignments that must have run for control to reach the end of a path.
assignments_before <- function(path) {
  earlier <- lapply(seq_along(path[-1]), function(level) {
    if (function_name(path[[level]]) != "{") return(NULL)
    statements <- as.list(path[[level]])[-1]
    statements[seq_len(Position(function(one) identical(one, path[[level + 1]]), statements) - 1)]
  })
  Filter(Negate(is.null), lapply(do.call(c, earlier), assignment_in))
}

# The calls in progress, taken where the script has just called a traced function.
current_stack <- function(depth) {
  frames <- c(globalenv(), as.list(sys.frames()))
  calls <- lapply(sys.calls()[seq_len(depth)], function(call) {
    attr(call, "srcref") <- NULL
    call
  })
  list(
    calls = calls,
    srcrefs = lapply(sys.calls()[seq_len(depth)], attr, "srcref"),
    frames = frames[seq_len(depth) + 1],
    callers = frames[sys.parents()[seq_len(depth)] + 1],
    functions = lapply(seq_len(depth), sys.function)
  )
}

# An environment, with the code that is running in it and how far that has come. `stale` are the
# variables that have been set again since the point from which the scope is seen.
scope_of <- function(env, stack) {
  is_env <- function(other) identical(other, env)
  frame <- if (!identical(env, globalenv())) Position(is_env, stack$frames, nomatch = NULL)
  if (!is.null(frame) && typeof(stack$functions[[frame]]) != "closure") frame <- NULL
  code <- if (is.null(frame)) script$statement else body(stack$functions[[frame]])
  path <- NULL
  for (call in rev(stack$calls[vapply(stack$callers, is_env, NA)])) {
    if (is.null(path)) path <- path_to(call, code)
  }
  list(env = env, stack = stack, frame = frame, path = path, before = assignments_before(path))
}

origin_of <- function(code, scope) {
  if (is.name(code)) return(if (nzchar(code)) variable_origin(as.character(code), scope) else code)
  if (!is.call(code)) return(if (is.atomic(code) || is.null(code)) code else quote(.unknown()))
  name <- function_name(code)
  if (name %in% PIPES) return(origin_of(unpiped(code), scope))
  if (name %in% LAZY || !nzchar(name) || is_users_function(code[[1]], scope$env)) {
    return(quote(.unknown()))
  }
  recorded <- Filter(function(node) node$called == name, script$recorded)
  if (length(recorded)) {
    same <- Find(function(node) identical(node$call, code), recorded)
    return(if (is.null(same)) recorded[[1]] else same)
  }
  parts <- as.list(code)
  field <- if (name %in% c("$", "$<-", "@")) 3
  for (at in setdiff(seq_along(parts)[-1], field)) parts[at] <- list(origin_of(parts[[at]], scope))
  parts[[1]] <- as.name(name)
  as.call(parts)
}

is_users_function <- function(head, env) {
  found <- if (is.name(head)) get0(as.character(head), env, mode = "function")
  typeof(found) == "closure" && identical(topenv(environment(found)), globalenv())
}

variable_origin <- function(name, scope) {
  env <- scope$env
  is_global <- identical(env, globalenv())
  if (name == "." && !is.null(piped <- piped_origin(scope))) return(piped)
  if (startsWith(name, "..")) return(quote(.unknown()))
  if (!is_global && !exists(name, env, inherits = FALSE)) {
    outer <- if (isNamespace(env) || identical(env, baseenv())) globalenv() else parent.env(env)
    return(if (identical(outer, emptyenv())) as.name(name) else {
      variable_origin(name, scope_of(outer, scope$stack))
    })
  }
  held <- NULL
  if (!name %in% scope$stale) {
    # A name that is not a variable may be a column, as in subset(table, age > 30).
    if (!exists(name, env) || is.function(get(name, env))) return(as.name(name))
    held <- list(get(name, env))
    if (is_global && holds(top_level[[name]], held[[1]])) return(top_level[[name]])
  }
  origin <- assigned_origin(name, scope)
  if (is.null(origin) && !is.null(held)) origin <- column_origin(name, scope)
  # The X of lapply is not a name that the script's author would know.
  if (!is.null(held)) return(node_of(held[[1]], origin, if (!isNamespace(topenv(env))) name))
  if (!is.null(origin)) return(new_node(NULL, origin, name))
  if (is_global && !is.null(top_level[[name]])) top_level[[name]] else quote(.unknown())
}

# An earlier node may hold the same value. A step that changes nothing in these data still belongs
# in the port, so the earlier node is then only the second choice.
node_of <- function(value, origin, name, ...) {
  if (is.environment(origin) && holds(origin, value)) return(origin)
  twin <- node_holding(value)
  if (!is.null(twin)) {
    is_data <- is.atomic(value) || is.data.frame(value)
    if (!is_data || !is.call(origin) || identical(origin, twin$step)) return(twin)
  }
  new_node(list(value), if (is.null(twin)) origin else call(".either", origin, twin), name,
           step = origin, ...)
}

# What the variable was last set to in its block or, for a parameter, what the caller passed.
assigned_origin <- function(name, scope) {
  names <- vapply(scope$before, function(assignment) assignment$name, "")
  at <- max(0, which(names == name))
  if (at > 0) {
    value <- scope$before[[at]]$value
    scope$stale <- union(scope$stale, names[at:length(names)])
    scope$before <- scope$before[seq_len(at - 1)]
    return(origin_of(value, scope))
  }
  if (is.null(scope$frame)) return(NULL)
  stack <- scope$stack
  caller <- stack$callers[[scope$frame]]
  passed <- match.call(stack$functions[[scope$frame]], stack$calls[[scope$frame]], envir = caller)
  if (name %in% names(passed)) origin_of(passed[[name]], scope_of(caller, stack))
}

# A variable that is a column, through attach(table) or with(table, ...).
column_origin <- function(name, scope) {
  stack <- scope$stack
  table <- if (identical(scope$env, globalenv())) {
    attached <- Find(function(place) exists(name, place, inherits = FALSE), search())
    top_level[[attached]]
  } else if (at <- max(0, which(vapply(stack$calls, function_name, "") == "with"))) {
    origin_of(match.call(with, stack$calls[[at]])$data, scope_of(stack$callers[[at]], stack))
  }
  if (!is.null(table)) call("$", table, as.name(name))
}

# What `.` stands for: the left side of the innermost pipe stage that is running.
piped_origin <- function(scope) {
  stack <- scope$stack
  at <- max(0, which(vapply(stack$calls, function_name, "") %in% PIPES))
  if (at == 0) return(NULL)
  running <- function_name(stack$calls[[length(stack$calls)]])
  pipe <- stack$calls[[at]]
  while (function_name(pipe) %in% PIPES && !running %in% all.names(pipe[[3]])) pipe <- pipe[[2]]
  if (function_name(pipe) %in% PIPES) origin_of(pipe[[2]], scope_of(stack$callers[[at]], stack))
}

# The node of a value that `code` has just given. Not finding its origin must not stop the script.
node_for <- function(value, code, scope, name = NULL, ...) {
  origin <- tryCatch(origin_of(code, scope), error = function(condition) NULL)
  node_of(value, origin, name, text = if (is.language(code)) call_text(code), ...)
}

# Runs a statement of the script's top level, and remembers the variable that it sets.
with_assignment_noted <- function(statement, place, run) {
  assignment <- assignment_in(statement)
  if (is.null(assignment)) return(run)
  name <- assignment$name
  scope <- list(env = globalenv())
  if (name %in% all.vars(assignment$value)) {
    before <- tryCatch(variable_origin(name, scope), error = function(condition) NULL)
    top_level[[name]] <- if (is.environment(before)) before
  }
  force(run)
  value <- get0(name, globalenv(), inherits = FALSE)
  if (is.function(value) || is.environment(value)) return(run)
  node <- node_for(value, assignment$value, c(scope, stale = name), name, place = place)
  if (is.null(node$name)) {
    node$name <- name
    if (!is.null(node$id)) write_entry("name", id = node$id, name = name)
  }
  if (is.null(node$id) && identical(node$place, place)) node$text <- call_text(statement)
  top_level[[name]] <- node
  run
}
