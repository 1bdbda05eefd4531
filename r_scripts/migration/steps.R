# Each statement of the script's top level: its syntax, and the variables that it set.

top_level <- new.env()
datasets_seen <- new.env()

# Beyond this, values are kept only for the mirrored calls.
MAX_KEPT <- 5e8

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

# Code as nested lists, with pipes written as calls. `dot` is what a pipe has passed on.
syntax_tree <- function(code, dot = NULL) {
  if (is.name(code)) {
    return(if (identical(code, quote(.)) && !is.null(dot)) dot else list(symbol = as.character(code)))
  }
  if (!is.call(code)) return(list(constant = if (is.atomic(code)) code))
  name <- function_name(code)
  parts <- as.list(code)[-1]
  if (name %in% c("::", ":::")) return(list(symbol = as.character(parts[[2]])))
  if (name == "%<>%") return(syntax_tree(call("<-", parts[[1]], call("%>%", parts[[1]], parts[[2]]))))
  if (name == "%$%") name <- "with"
  if (name == "%>%") {
    tree <- syntax_tree(unpiped(call("%>%", quote(.), parts[[2]])), syntax_tree(parts[[1]], dot))
    return(replace(tree, "text", call_text(code)))
  }
  if (name == "function") parts <- c(as.list(parts[[1]]), list(parts[[2]]))
  if (is_typed_data(code)) return(list(constant = eval(code, baseenv())))
  list(
    call = name,
    names = as.list(if (is.null(names(parts))) character(length(parts)) else names(parts)),
    arguments = lapply(unname(parts), syntax_tree, if (!name %in% c("~", "funs")) dot),
    text = call_text(code)
  )
}

# `c()` of many plain numbers.
is_typed_data <- function(code) {
  is_number <- function(part) {
    is.numeric(part) || identical(part, NA) ||
      function_name(part) == "-" && length(part) == 2 && is.numeric(part[[2]])
  }
  function_name(code) == "c" && length(code) > 21 && is.null(names(code)) &&
    all(vapply(as.list(code)[-1], is_number, NA))
}

is_data <- function(value) {
  is.null(value) || is.atomic(value) || is.data.frame(value) ||
    is.list(value) && !is.object(value) && all(vapply(value, is_data, NA))
}

# A model or a plot is noted without its value, unless a mirrored call gave it.
variable_node <- function(value, text) {
  twin <- node_holding(value)
  if (!is.null(twin)) return(twin)
  is_kept <- is_data(value) && file.size(recording$path) < MAX_KEPT
  new_node(if (is_kept) list(value), text = text)
}

# The data sets of packages that a statement names for the first time.
datasets_in <- function(code) {
  found <- list()
  note <- function(name, package) {
    if (is.null(datasets_seen[[name]]) && isNamespaceLoaded(package) && package != "base") {
      value <- get0(name, getNamespaceInfo(package, "lazydata"), inherits = FALSE)
      if (!is.null(value)) found[[name]] <<- datasets_seen[[name]] <- variable_node(value, name)
    }
  }
  visit <- function(part) {
    if (function_name(part) == "::") return(note(as.character(part[[3]]), as.character(part[[2]])))
    if (is.call(part)) return(lapply(as.list(part), visit))
    name <- if (is.name(part)) as.character(part) else ""
    if (nzchar(name) && !exists(name, globalenv(), inherits = FALSE)) {
      place <- Find(function(one) exists(name, one, inherits = FALSE), search())
      if (length(place) && startsWith(place, "package:")) note(name, sub("package:", "", place))
    }
  }
  visit(code)
  found
}

address_of <- function(value) .Internal(address(value))

# A statement that changes nothing in these data counts too, since it may on others.
changed_variables <- function(statement) {
  env <- globalenv()
  present <- Filter(function(name) !bindingIsActive(name, env), setdiff(names(env), ".Random.seed"))
  removes <- setdiff(names(top_level), present)
  rm(list = removes, envir = top_level)
  named <- if (function_name(statement) != "source") {
    unlist(lapply(calls_in(statement), function(one) variables_set_by(one$call, one$is_local)))
  }
  sets <- list()
  for (name in present) {
    value <- get(name, env)
    # Where the code does not say what it sets, an equal value may still be a new one.
    is_new <- anyNA(named) && !identical(address_of(top_level[[name]][[1]]), address_of(value))
    if (name %in% named || is_new || !identical(top_level[[name]], list(value))) {
      top_level[[name]] <- list(value)
      if (!is.function(value)) sets[[name]] <- variable_node(value, name)
    }
  }
  list(sets = sets, removes = removes)
}

# Runs a statement of the script's top level. One that fails is noted too, for the calls in it.
with_assignment_noted <- function(statement, place, run) {
  random <- random_state()
  # Before it, since it may hide one of them; and after it, since it may load their package.
  datasets <- as_tracer(datasets_in(statement))
  outcome <- NULL
  on.exit(if (!in_fork()) as_tracer({
    changed <- changed_variables(statement)
    state <- globalenv()$.Random.seed
    drew <- !identical(random$state, state) && !identical(script$seeded_state, state)
    value <- if (!is.null(outcome)) variable_node(outcome$value, "")
    nodes <- list(
      sets = lapply(changed$sets, write_node),
      datasets = lapply(c(datasets, datasets_in(statement)), write_node),
      value = if (!is.null(value)) write_node(value)
    )
    write_entry(
      "step",
      # Too deep an expression is one that has no translation.
      code = tryCatch(syntax_tree(statement), error = function(condition) syntax_tree(quote(.deep()))),
      text = call_text(statement), place = place, nodes = nodes, removes = as.list(changed$removes),
      visible = isTRUE(outcome$visible), last = recording$nodes, random = if (drew) random
    )
  }))
  outcome <- run
}
