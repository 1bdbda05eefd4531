# Wrapping a function, where the script finds it, without changing what it does.

# `replacements` holds, under "package::name", a function from the original to its wrapper.
intercept <- function(replacements) {
  packages <- sub("::.*", "", names(replacements))
  functions <- sub(".*::", "", names(replacements))
  # Base is its own namespace, so its wrappers go just in front of it.
  before_base <- attach(NULL, pos = length(search()), name = "parity")

  replace_in <- function(package, ...) {
    attached <- if (package == "base") before_base else as.environment(paste0("package:", package))
    for (at in which(packages == package)) {
      name <- functions[at]
      if (package != "base") {
        if (!exists(name, attached, inherits = FALSE)) next
        unlockBinding(name, attached)
      }
      attached[[name]] <- do.call(replacements[[at]], list(get0(name, asNamespace(package))))
    }
  }
  for (package in unique(packages)) {
    if (paste0("package:", package) %in% search()) replace_in(package)
    setHook(packageEvent(package, "attach"), replace_in)
  }

  for (operator in c("::", ":::")) local({
    real <- get(operator, baseenv())
    before_base[[operator]] <- function(pkg, name) {
      parts <- list(as.character(substitute(pkg)), as.character(substitute(name)))
      replacement <- replacements[[paste(parts, collapse = "::")]]
      # A wrapper that has no use for the original does not need its package.
      if (is.null(replacement)) do.call(real, parts) else replacement(do.call(real, parts))
    }
  })
}

# Replaces functions in their namespaces, now or when they are loaded, and so for packages too.
patch <- function(replacements) {
  packages <- sub("::.*", "", names(replacements))
  functions <- sub(".*::", "", names(replacements))
  patch_package <- function(package, ...) {
    attached <- intersect(paste0("package:", package), search())
    homes <- c(asNamespace(package), lapply(attached, as.environment))
    for (at in which(packages == package & functions %in% names(homes[[1]]))) {
      patched <- replacements[[at]](homes[[1]][[functions[at]]])
      for (home in homes) {
        unlockBinding(functions[at], home)
        home[[functions[at]]] <- patched
      }
    }
  }
  for (package in unique(packages)) {
    if (isNamespaceLoaded(package)) patch_package(package)
    setHook(packageEvent(package, "onLoad"), patch_package)
  }
}

recorders <- function(functions, record) {
  sapply(functions, simplify = FALSE, function(qualified) {
    parts <- strsplit(qualified, "::", fixed = TRUE)[[1]]
    function(original) wrapper(parts[1], parts[2], original, record)
  })
}

# These are handed a method, as in fviz_nbclust(x, kmeans), and the calls to it are their own.
TAKE_A_METHOD <- c("factoextra", "cluster", "fpc", "gplots")

# A wrapper for `original`. `record(invocation)` makes the call and gives withVisible()'s outcome.
wrapper <- function(package, name, original, record) {
  force(package); force(name); force(original); force(record)
  function(...) {
    call <- sys.call()
    attr(call, "srcref") <- NULL
    caller <- parent.frame()
    # A package that does not import the function finds it where the script does.
    by_package <- isNamespace(topenv(caller)) &&
      (function_name(call) == name || environmentName(topenv(caller)) %in% TAKE_A_METHOD)
    invocation <- list(
      package = package, name = name, original = original, call = call, caller = caller,
      frame = environment(), depth = sys.nframe(), instead = list()
    )
    outcome <- if (script$inside || by_package) run_original(invocation) else record(invocation)
    if (outcome$visible) outcome$value else invisible(outcome$value)
  }
}

# The expressions of a call's arguments, with any `...` spread out.
argument_code <- function(invocation) {
  as.list(match.call(function(...) NULL, invocation$call, envir = invocation$caller))[-1]
}

# The original gets the script's own promises, so each argument is evaluated once. By position,
# `instead` holds values that replace arguments, and `unused` names that go once R uses them.
run_original <- function(invocation, ...) {
  head <- invocation$call[[1]]
  near <- new.env(parent = invocation$caller)
  passed <- list(quote(...))
  if (length(changed <- c(names(invocation$instead), names(invocation$unused)))) {
    code <- argument_code(invocation)
    passed <- stats::setNames(lapply(paste0("..", seq_along(code)), as.name), names(code))
    passed[as.integer(changed)] <- lapply(paste0(".argument", changed), as.name)
    lapply(changed, function(at) delayedAssign(paste0(".argument", at), assign.env = near, {
      if (at %in% names(invocation$instead)) invocation$instead[[at]] else {
        rm(list = at, envir = invocation$unused)
        argument_value(as.integer(at), invocation)
      }
    }))
  }
  if (is.name(head)) {
    near[[as.character(head)]] <- invocation$original
  } else if (function_name(head) %in% c("::", ":::")) {
    near[[function_name(head)]] <- get(function_name(head), baseenv())
  } else {
    head <- invocation$original
  }
  forward <- as.function(c(formals(function(...) NULL), as.call(c(head, passed, list(...)))), near)
  outcome <- withVisible(eval(as.call(list(forward, quote(...))), invocation$frame))
  outcome$value <- with_call_restored(outcome$value, invocation)
  outcome
}

# A result that keeps its call saw the arguments as ..1, ..2. update() and printouts need the code.
with_call_restored <- function(result, invocation) {
  restore <- function(call) {
    code <- argument_code(invocation)
    names <- paste0(rep(c("..", ".argument"), each = length(code)), seq_along(code))
    do.call(substitute, list(call, stats::setNames(c(code, code), names)))
  }
  for (field in intersect(c("call", "Call"), if (is.list(result)) names(result))) {
    if (is.call(result[[field]])) result[[field]] <- restore(result[[field]])
  }
  if (is.call(attr(result, "call"))) attr(result, "call") <- restore(attr(result, "call"))
  result
}

# For each argument that was given, by its full name, its position in the call.
argument_positions <- function(invocation, definition) {
  code <- argument_code(invocation)
  positions <- stats::setNames(as.list(seq_along(code)), names(code))
  call <- as.call(c(as.name(invocation$name), positions))
  matched <- tryCatch(as.list(match.call(definition, call))[-1], error = function(condition) list())
  Filter(function(at) !eval(call("missing", as.name(paste0("..", at))), invocation$frame), matched)
}

argument_value <- function(at, invocation) eval(call("...elt", at), invocation$frame)

# For a generic such as prcomp, the method whose arguments are the ones that are mirrored.
definition_of <- function(invocation, class = "default") {
  method <- get0(paste0(invocation$name, ".", class), environment(invocation$original))
  if (is.null(method)) invocation$original else method
}
