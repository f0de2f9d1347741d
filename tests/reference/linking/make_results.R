# R mirt's fits of responses.csv, on a fine grid and to a tight tolerance.   Rscript make_results.R
suppressMessages({library(mirt); library(jsonlite)})
frame <- read.csv("responses.csv")
scores <- frame[, !names(frame) %in% c("year", "weight", "school")]
years <- sort(unique(frame$year))
is_binary <- sapply(scores, max, na.rm = TRUE) == 1
exact <- list(quadpts = 101, TOL = 1e-8, verbose = FALSE, technical = list(NCYCLES = 20000, theta_lim = c(-9, 11)))
unit_weights <- frame$weight / ave(frame$weight, frame$year)

# The delta method on mirt's covariance matrix. For a partial credit item's first step, the error that mirt 1.46.1
# itself prints does not follow from that matrix.
step_errors <- function(fit, parameters, type) {
  to_steps <- function(p) c(p[1], -(if (type == "gpcm") diff(c(0, p[-1])) else p[-1]) / p[1])
  nudges <- 1e-6 * diag(nrow(parameters))
  jacobian <- apply(nudges, 2, function(h) to_steps(parameters$value + h) - to_steps(parameters$value - h)) / 2e-6
  rows <- paste0(parameters$name, ".", parameters$parnum)
  sqrt(diag(jacobian %*% vcov(fit)[rows, rows] %*% t(jacobian)))
}

fit_chain <- function(model, weighted = FALSE, population_free = TRUE) {
  banked <- list()
  lapply(years, function(year) {
    rows <- frame$year == year
    given <- scores[rows, colSums(!is.na(scores[rows, ])) > 0]
    types <- ifelse(is_binary[names(given)], "2PL", model)
    start <- mirt(given, 1, types, pars = "values")
    keys <- paste(start$item, start$name)
    is_held <- keys %in% names(banked)
    start$value[is_held] <- as.numeric(unlist(banked[keys[is_held]]))
    start$est[is_held] <- FALSE
    start$est[start$item == "GROUP"] <- population_free && year > years[1]
    with_errors <- year == years[1] && !weighted
    weights <- if (weighted) list(survey.weights = unit_weights[rows])
    fit <- do.call(mirt, c(list(given, 1, types, pars = start, SE = with_errors), weights, exact))
    stopifnot(extract.mirt(fit, "converged"))
    values <- mod2values(fit)
    banked[keys[values$item != "GROUP"]] <<- values$value[values$item != "GROUP"]
    tables <- coef(fit, IRTpars = TRUE)
    describe <- function(item) list(
      values = unname(tables[[item]][1, grepl("^(a|b)", colnames(tables[[item]]))]),
      errors = if (with_errors) step_errors(fit, values[values$item == item & values$est, ], types[[item]])
    )
    eap <- fscores(fit, full.scores = TRUE, quadpts = 101, theta_lim = c(-9, 11))
    list(
      mean = values$value[values$name == "MEAN_1"], sd = sqrt(values$value[values$name == "COV_11"]),
      log_likelihood = extract.mirt(fit, "logLik"), eap_mean = mean(eap),
      items = sapply(names(given), describe, simplify = FALSE)
    )
  })
}

fit_together <- function(model) {
  fit <- do.call(multipleGroup, c(list(
    scores, 1, factor(frame$year), itemtype = ifelse(is_binary, "2PL", model),
    invariance = c(names(scores), "free_means", "free_var")
  ), exact))
  stopifnot(extract.mirt(fit, "converged"))
  groups <- unname(coef(fit, simplify = TRUE))
  list(
    means = sapply(groups, function(group) unname(group$means)), sds = sapply(groups, function(group) sqrt(group$cov)),
    log_likelihood = extract.mirt(fit, "logLik")
  )
}

write_json(list(
  source = paste("mirt", packageVersion("mirt")),
  fcip = list(gpcm = fit_chain("gpcm"), graded = fit_chain("graded"), weighted = fit_chain("gpcm", weighted = TRUE)),
  fixed_population = fit_chain("gpcm", population_free = FALSE),
  concurrent = list(gpcm = fit_together("gpcm"), graded = fit_together("graded"))
), "results.json", digits = 7, auto_unbox = TRUE, null = "null")
