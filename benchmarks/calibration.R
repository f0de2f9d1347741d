# Rscript calibration.R FOLDER METHOD MODEL: fits FOLDER's cohorts, and prints CPU-seconds and estimates as JSON.
# The packages run at their defaults, with the cycle limits of the national-test paper's appendix.
suppressMessages({library(mirt); library(data.table)})
arguments <- commandArgs(TRUE)
cohorts <- lapply(sort(Sys.glob(file.path(arguments[1], "*.csv"))), function(path) as.data.frame(fread(path)))
binary <- if (arguments[3] == "3pl") "3PL" else "2PL"
types <- function(scores) ifelse(sapply(scores, max, na.rm = TRUE) > 1, arguments[3], binary)
priors <- list(a1 = c(1.5, 2), d = c(0, 5), g = c(-1.7, 1))  # Anchorline's, for 3PL items

bank <- NULL
link <- function(scores) {
  start <- mirt(scores, 1, types(scores), pars = "values")
  keys <- paste(start$item, start$name)
  is_held <- keys %in% names(bank)
  start$value[is_held] <- bank[keys[is_held]]
  start$est[is_held] <- FALSE
  for (name in names(priors)[binary == "3PL"]) {
    start[start$name == name & !is_held, c("prior.type", "prior_1", "prior_2")] <- c("norm", as.list(priors[[name]]))
  }
  start$est[start$item == "GROUP"] <- any(is_held)
  fit <- mod2values(mirt(scores, 1, types(scores), pars = start, verbose = FALSE, technical = list(NCYCLES = 1000)))
  bank[keys[fit$item != "GROUP"]] <<- fit$value[fit$item != "GROUP"]
  fit$value[fit$name == "MEAN_1"]
}
if (arguments[2] == "one_link") invisible(link(cohorts[[1]]))

methods <- list(
  fcip = function() sapply(cohorts, link),
  one_link = function() link(cohorts[[2]]),
  concurrent = function() {
    scores <- as.data.frame(rbindlist(cohorts, fill = TRUE))
    years <- factor(rep(seq_along(cohorts), sapply(cohorts, nrow)))
    fit <- multipleGroup(scores, 1, years, itemtype = types(scores), verbose = FALSE, technical = list(NCYCLES = 5000),
                         invariance = c(names(scores), "free_means", "free_var"))
    sapply(coef(fit, simplify = TRUE), function(group) group$means)
  },
  slopes = function() coef(mirt(cohorts[[1]], 1, "2PL", verbose = FALSE), simplify = TRUE)$items[, "a1"],
  tam_slopes = function() TAM::tam.mml.2pl(cohorts[[1]], verbose = FALSE)$B[, 2, 1]
)
seconds <- sum(system.time(estimates <- methods[[arguments[2]]]())[1:2])
cat(jsonlite::toJSON(list(seconds, unname(estimates)), digits = NA, auto_unbox = TRUE))
