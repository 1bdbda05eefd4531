# Recording a call to a mirrored function: its arguments, the random state and its result.

record_call <- function(invocation) {
  if (over_limit_again(invocation)) return(run_original(invocation))
  definition <- definition_of(invocation)
  first <- argument_positions(invocation, invocation$original)[1]
  # R words the error of a call that does not fit the function.
  if (is.null(first[[1]])) return(run_original(invocation))
  is_formula <- inherits(argument_value(first[[1]], invocation), "formula")
  given <- if (is_formula) formula_call(invocation) else plain_call(invocation, definition)
  values <- given$values

  stack <- current_stack(invocation$depth)
  place <- place_of(invocation, stack)
  if (over_limit(invocation, place)) return(given$run())
  nodes <- Map(argument_node, values, given$code)
  random <- random_state()

  outcome <- error <- unused <- NULL
  said <- character()
  hear <- function(condition) said <<- union(said, trimws(conditionMessage(condition)))
  script$inside <- TRUE
  on.exit({
    script$inside <- FALSE
    # With neither, the script's own handler left the call half-way, and it gave nothing.
    if (!is.null(outcome) || !is.null(error) && !isTRUE(given$is_broken)) {
      arguments <- lapply(nodes, write_node)
      write_entry(
        "call",
        id = write_node(result_node(invocation, outcome, place)),
        called = invocation$name, package = invocation$package, arguments = arguments,
        formals = as.list(names(formals(definition))), error = error,
        defaulted = as.list(at_default(values, definition)),
        warnings = as.list(said[nzchar(said)]),
        unused = if (!is.null(outcome)) as.list(unused),
        random = if (!identical(random$state, globalenv()$.Random.seed)) random
      )
    }
  })
  outcome <- withCallingHandlers(
    {
      result <- given$run()
      refuse_stale_draws()
      unused <- unused_arguments(given, said)
      extra <- setdiff(names(values), c("", names(formals(definition)), unused))
      unused <- c(unused, idle_arguments(extra, invocation, values, result$value, random$state))
      result
    },
    warning = hear,
    message = hear,
    error = function(condition) error <<- conditionMessage(condition)
  )
}

# An argument may fail to evaluate and do no harm, because R never asks for it.
plain_call <- function(invocation, definition) {
  positions <- argument_positions(invocation, definition)
  held <- lapply(positions, function(at) {
    tryCatch(list(argument_value(at, invocation)), error = function(condition) NULL)
  })
  named <- Filter(function(at) isTRUE(nzchar(names(argument_code(invocation))[at])), positions[-1])
  invocation$unused <- list2env(as.list(stats::setNames(names(named), unlist(named))))
  list(
    values = lapply(held[lengths(held) > 0], `[[`, 1),
    code = lapply(positions[lengths(held) > 0], function(at) argument_code(invocation)[[at]]),
    is_broken = any(lengths(held) == 0),
    named = names(named),
    unused = invocation$unused,
    run = function() run_original(invocation)
  )
}

# Those that R never evaluated, or said that it would disregard.
unused_arguments <- function(given, said) {
  disregarded <- grep("will be disregarded", said, value = TRUE)
  Filter(function(name) {
    name %in% as.list(given$unused) || any(grepl(sQuote(name), disregarded, fixed = TRUE))
  }, given$named)
}

# Those that went into `...` and made no difference, as in factanal(x, 2, method = "mle").
idle_arguments <- function(extra, invocation, values, result, state) {
  # These hand theirs on to fa(), where some count only once values are missing.
  if (invocation$name %in% c("omega", "vss", "VSS")) extra <- setdiff(extra, c("use", "missing", "impute"))
  if (length(extra) == 0) return(NULL)
  after <- globalenv()$.Random.seed
  device <- grDevices::dev.cur()
  grDevices::pdf(NULL)
  on.exit({
    grDevices::dev.off()
    if (device > 1) grDevices::dev.set(device)
    assign(".Random.seed", after, globalenv())
  })
  bare <- function(fit) if (is.list(fit)) unclass(fit)[setdiff(names(fit), c("call", "Call"))] else fit
  Filter(function(name) {
    assign(".Random.seed", state, globalenv())
    utils::capture.output(without <- tryCatch(
      suppressMessages(suppressWarnings(do.call(invocation$original, values[names(values) != name], TRUE))),
      error = function(condition) NULL
    ))
    is.list(without) && isTRUE(all.equal(bare(without), bare(result)[names(bare(without))], tolerance = 0))
  }, extra)
}

# A formula's `subset` is evaluated among the data, so this call cannot be passed on as `...`.
# It is recorded as the same call on the model frame.
formula_call <- function(invocation) {
  definition <- definition_of(invocation, "formula")
  positions <- argument_positions(invocation, definition)
  code <- lapply(positions, function(at) argument_code(invocation)[[at]])
  frame_part <- seq_along(positions) == 1 | names(positions) %in% c("data", "subset")
  lazy <- names(positions) == "subset"
  values <- code
  values[!lazy] <- lapply(positions[!lazy], argument_value, invocation)
  near <- new.env(parent = invocation$caller)
  symbols <- stats::setNames(lapply(paste0(".argument", positions), as.name), names(positions))
  for (at in which(!lazy)) assign(as.character(symbols[[at]]), values[[at]], near)
  symbols[lazy] <- code[lazy]
  frame_call <- as.call(c(stats::model.frame, symbols[frame_part]))
  names(frame_call)[2] <- "formula"
  # The scores then keep a row for each incomplete case.
  if (identical(values$na.action, stats::na.exclude)) frame_call$na.action <- stats::na.pass
  table <- eval(frame_call, near)
  attr(table, "terms") <- NULL
  list(
    values = c(list(x = table), values[!frame_part]),
    code = c(list(x = code[["data"]]), code[!frame_part]),
    run = function() {
      names(symbols)[1] <- ""
      outcome <- withVisible(eval(as.call(c(invocation$original, symbols)), near))
      outcome$value$call <- match.call(definition, invocation$call, envir = invocation$caller)
      outcome
    }
  )
}

# The arguments that only spell out R's default.
at_default <- function(values, definition) {
  defaults <- formals(definition)
  Filter(function(name) {
    constant <- name %in% names(defaults) && !is.language(defaults[[name]])
    constant && isTRUE(all.equal(values[[name]], defaults[[name]], tolerance = 0))
  }, as.character(names(values)))
}

argument_node <- function(value, code) {
  twin <- node_holding(value)
  if (!is.null(twin)) return(twin)
  # The models in a list are known by their own nodes.
  is_models <- is.list(value) && !is.object(value) && !is_data(value)
  items <- if (is_models) lapply(value, function(item) write_node(argument_node(item, NULL)))
  new_node(list(value), text = if (is.language(code)) call_text(code), items = unname(items))
}

result_node <- function(invocation, outcome, place) {
  shown <- invocation$call
  if (!function_name(shown) %in% invocation$name) shown[[1]] <- as.name(invocation$name)
  new_node(if (!is.null(outcome)) list(outcome$value), place = place, text = call_text(shown))
}

# R seeds itself from the clock at its first draw. Doing that now lets the draws be repeated.
random_state <- function() {
  if (is.null(globalenv()$.Random.seed)) set.seed(NULL)
  state <- globalenv()$.Random.seed
  list(
    state = state,
    seed = if (identical(state, script$seeded_state)) script$seed,
    seeded = !is.null(script$seeded_state),
    repeatable = state[1] == 10403L && getOption("mc.cores", 2) == 1
  )
}

# A loop may make a million calls. Past a limit they are counted, and reported as not checked.
MAX_RECORDING <- 2e9

over_limit <- function(invocation, place) {
  site <- paste(place$file, place$line, invocation$name)
  count <- script$counts[[site]] <- sum(script$counts[[site]], 1)
  why <- if (in_fork()) {
    "forked"
  } else if (count > script$max_calls || script$total >= 5 * script$max_calls) {
    "too_many"
  } else if (file.size(recording$path) > MAX_RECORDING) {
    "too_large"
  }
  if (is.null(why)) {
    script$total <- script$total + 1
    return(FALSE)
  }
  excess <- list2env(list(call = invocation$call, called = invocation$name, place = place, why = why))
  excess$count <- 1
  write_unrecorded(excess)
  script$unrecorded <- utils::head(c(list(excess), script$unrecorded), NODES_REMEMBERED)
  TRUE
}

# Once a line is over the limit, the rest of its loop is only counted.
over_limit_again <- function(invocation) {
  for (excess in script$unrecorded) {
    if (excess$called == invocation$name && identical(excess$call, invocation$call)) {
      excess$count <- excess$count + 1
      return(TRUE)
    }
  }
  FALSE
}

write_unrecorded <- function(excess) {
  if (excess$count == 0) return()
  write_entry(
    "unrecorded",
    called = excess$called, place = excess$place, why = excess$why, count = excess$count
  )
  excess$count <- 0
}
