# The plumbing of purerf's protocol, for a tree library in R. It needs jsonlite.
# Source this file, and call serve(). docs/protocol.md has a whole program.

# `hello` is the reply to hello. In it, write a list of one name as list("gini").
# `fit` takes a request, and returns a list with `predictions`, `model` or both. The request has:
#   x, new   data frames of the rows to fit and to predict, with factors for categories
#   y        a factor of labels, or numbers
#   weights, parameters, kind, task, features and labels, as in the protocol
serve <- function(hello, fit) {
  input <- file("stdin", open = "r")
  while (length(line <- readLines(input, n = 1)) > 0) {
    request <- jsonlite::parse_json(line)
    reply <- if (request$op == "hello") hello else reply_to(request, fit)
    cat(as_json(reply), "\n", sep = "")
    flush(stdout())
  }
}

# Call this in `fit` for a case that the library does not support.
decline <- function(reason) stop(errorCondition(reason, class = "declined"))

# The value of a parameter, or its default if the request leaves it out.
parameter <- function(request, name, default) {
  if (is.null(request$parameters[[name]])) default else request$parameters[[name]]
}

# A model to hand over. Each tree is a list of nodes, and `...` has further fields such as `bags`.
model_of <- function(request, trees, ...) {
  list(
    format = "purerf", version = 3, model = "imported",
    features = request$features, labels = request$labels, trees = trees, ...
  )
}

reply_to <- function(request, fit) {
  sink(stderr()) # Only replies may go to standard output.
  on.exit(sink())
  tryCatch(
    with_plain_predictions(fit(with_tables(request))),
    declined = function(reason) list(declined = conditionMessage(reason)),
    error = function(error) list(error = conditionMessage(error))
  )
}

with_tables <- function(request) {
  targets <- as.numeric(unlist(request$targets))
  request$y <- if (request$task == "classification") factor(targets) else targets
  request$weights <- as.numeric(unlist(request$weights))
  request$x <- data_frame(request$rows, request$features)
  request$new <- data_frame(request$predict, request$features)
  request
}

data_frame <- function(rows, features) {
  columns <- lapply(seq_along(features), function(at) {
    cells <- lapply(rows, `[[`, at)
    cells[lengths(cells) == 0] <- NA
    if (features[[at]]$kind == "numeric") {
      return(vapply(cells, as.numeric, 0)) # This also reads "Infinity" and "-Infinity".
    }
    cells <- as.character(unlist(cells))
    factor(cells, levels = union(unlist(features[[at]]$categories), cells[!is.na(cells)]))
  })
  as.data.frame(columns, col.names = vapply(features, `[[`, "", "name"))
}

with_plain_predictions <- function(reply) {
  if (!is.null(given <- reply$predictions)) {
    reply$predictions <- I(as.numeric(if (is.factor(given)) levels(given)[given] else given))
  }
  reply
}

# A double needs 17 digits, and jsonlite writes 4 by default.
as_json <- function(reply) jsonlite::toJSON(reply, auto_unbox = TRUE, digits = I(17), na = "null")
