# A loop may make a million calls. Past a limit they are counted, and reported as not checked.

LARGEST_JOURNAL <- 2e9

over_limit <- function(occasion, place) {
  site <- paste(place$file, place$line, occasion$name)
  count <- script$counts[[site]] <- sum(script$counts[[site]], 1)
  why <- if (in_fork()) {
    "forked"
  } else if (count > script$most_calls || script$total >= 5 * script$most_calls) {
    "too_many"
  } else if (file.size(journal$path) > LARGEST_JOURNAL) {
    "too_large"
  }
  if (is.null(why)) {
    script$total <- script$total + 1
    return(FALSE)
  }
  skip <- list2env(list(call = occasion$call, called = occasion$name, place = place, why = why))
  skip$count <- 1
  write_skip(skip)
  script$skips <- utils::head(c(list(skip), script$skips), NODES_REMEMBERED)
  TRUE
}

# Once a line is over the limit, the rest of its loop is only counted.
skipped_again <- function(occasion) {
  for (skip in script$skips) {
    if (skip$called == occasion$name && identical(skip$call, occasion$call)) {
      skip$count <- skip$count + 1
      return(TRUE)
    }
  }
  FALSE
}

write_skip <- function(skip) {
  if (skip$count == 0) return()
  write_entry("skip", called = skip$called, place = skip$place, why = skip$why, count = skip$count)
  skip$count <- 0
}
