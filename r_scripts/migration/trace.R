# Runs a user's script and records the calls that it makes to the mirrored functions.
#
# A function is replaced only where the script finds it: on the search path and behind `::`. So
# the calls that packages make among themselves are never recorded.

parity_trace <- function(code, file, folder, encoding, data_encodings, mirrored, max_calls, absent,
                         aside, recording_folder) {
  # From here on, nothing that the script defines can hide a function that the tracer uses.
  tracer <- parent.env(environment())
  parent.env(tracer) <- baseenv()
  open_recording(recording_folder)
  compiler::enableJIT(3) # as under Rscript, for the script's loops
  list2env(envir = script, list(
    encoding = encoding, data_encodings = data_encodings, mirrored = mirrored, absent = absent,
    max_calls = max_calls, inside = FALSE, evaluating = FALSE, counts = new.env(), total = 0,
    reads = 0, writes = 0, is_last = TRUE, packages = loadedNamespaces()
  ))
  # Whatever a package installs by itself goes here, and is gone after the run.
  dir.create(own_library <- tempfile())
  .libPaths(c(own_library, .libPaths()))
  guard_files(folder, aside)
  intercept(c(
    recorders(mirrored, record_call), recorders(c(READERS, OPENERS), record_read),
    recorders(WRITERS, record_write), file_wrappers(), package_wrappers(), unattended()
  ))
  setwd(folder)
  withRestarts(
    withCallingHandlers(
      {
        run_code(code, file)
        write_entry("end")
      },
      warning = function(condition) {
        script$warning <- conditionMessage(condition)
        # R's own rule, which the worker's handler would otherwise get ahead of.
        if (getOption("warn") >= 2 && script$evaluating) {
          skip_statement("error", message = script$warning)
        }
      }
    ),
    halt = function() NULL
  )
  grDevices::graphics.off()
  while (sink.number() > 1) sink()
  drop_unchanged_copies()
  NULL
}

halt <- function(why, message = "") {
  script$evaluating <- FALSE
  place <- place_at(running_code(current_stack(sys.nframe()))[[1]])
  finish_statement()
  write_entry(if (why == "end") "end" else "stop", why = why, message = message, place = place)
  invokeRestart("halt")
}

unattended <- function() {
  no_screen <- function(original) function(...) grDevices::pdf(NULL)
  leave <- function(original) function(save = "default", status = 0, runLast = TRUE) {
    force(status)
    if (status != 0) halt("status", as.character(status))
    halt(if (is_last_step(current_stack(sys.nframe()))) "end" else "quit")
  }
  nobody <- function(original) function(...) skip_statement("interactive")
  list(
    "base::source" = function(original) source_script,
    "base::set.seed" = function(original) noting_seed,
    "base::quit" = leave,
    "base::q" = leave,
    "base::windows" = no_screen,
    "base::win.graph" = no_screen,
    "grDevices::quartz" = no_screen,
    "grDevices::x11" = no_screen,
    "grDevices::X11" = no_screen,
    "utils::View" = function(original) function(...) invisible(),
    "base::file.choose" = nobody,
    "utils::edit" = nobody,
    # It is the viewer of older scripts.
    "utils::fix" = function(original) function(...) write_skipped(list(why = "interactive")),
    "base::stdin" = function(original) script_input
  )
}

# Whether the quit() on top of the stack is the script's end, and leaves none of its code unrun.
is_last_step <- function(stack) {
  ends_with <- function(code, call) {
    identical(code, call) || switch(
      function_name(code),
      "{" = ends_with(code[[length(code)]], call),
      "if" = any(vapply(as.list(code)[-(1:2)], ends_with, NA, call)),
      FALSE
    )
  }
  first <- Position(function(call) ends_with(script$statement, call), stack$calls)
  if (!script$is_last || is.na(first)) return(FALSE)
  steps <- first:length(stack$calls)
  code <- c(list(script$statement), lapply(stack$functions[utils::head(steps, -1)], body))
  # Of two that are spelt alike, there is no telling which one is running.
  quits <- sum(unlist(lapply(code, all.names)) == function_name(stack$calls[[max(steps)]]))
  quits == 1 && all(mapply(ends_with, code, stack$calls[steps]))
}

noting_seed <- function(seed, ...) {
  set.seed(seed, ...)
  stale$random <- NULL
  script$seed <- if (!is.null(seed)) as.integer(seed)[1]
  script$seeded_state <- if (!is.null(seed)) globalenv()$.Random.seed
  invisible()
}

source_script <- function(file, local = FALSE, echo = FALSE, print.eval = echo, ...,
                          chdir = FALSE, encoding = "unknown") {
  env <- if (isTRUE(local)) parent.frame() else if (isFALSE(local)) globalenv() else local
  if (missing(file)) return(source(local = env, echo = echo, print.eval = print.eval, ...))
  goes_on <- script$goes_on && identical(env, globalenv()) && !is_caught()
  run <- function(lines, name) run_code(lines, name, env, print.eval, goes_on)
  if (!is.character(file)) return(run(readLines(file), "<connection>"))
  name <- if (is_relative(file)) file else file_name(file)
  file <- path_to_read(file)
  declared <- !toupper(encoding[1]) %in% c("UNKNOWN", "NATIVE.ENC", "UTF-8", "UTF8")
  lines <- read_code(file, if (declared) encoding[1] else script$encoding)
  if (chdir) {
    before <- setwd(dirname(file))
    on.exit(setwd(before))
  }
  run(lines, name)
}
