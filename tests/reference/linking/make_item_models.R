# R mirt's 3PL fits of guessing.csv, under Anchorline's priors, and its Rasch fits of responses.csv.
#   Rscript make_item_models.R
suppressMessages({library(mirt); library(jsonlite)})
exact <- list(quadpts = 101, TOL = 1e-7, verbose = FALSE, technical = list(NCYCLES = 20000, theta_lim = c(-9, 11)))
priors <- list(a1 = c(1.5, 2), d = c(0, 5), g = c(-1.7, 1))
open_items <- readLines("open_items.txt")

item_types <- function(model, scores) {
  if (model == "3pl") ifelse(names(scores) %in% open_items, "2PL", "3PL")
  else ifelse(sapply(scores, max, na.rm = TRUE) == 1, "2PL", "gpcm")
}
with_priors <- function(start, chosen) {
  for (name in names(priors)) {
    rows <- chosen & start$name == name & start$item %in% start$item[start$name == "g" & start$est]
    if (any(rows)) start[rows, c("prior.type", "prior_1", "prior_2")] <- c("norm", as.list(priors[[name]]))
  }
  start
}

fit_chain <- function(model, years, scores) {
  banked <- list()
  lapply(sort(unique(years)), function(year) {
    given <- scores[years == year, colSums(!is.na(scores[years == year, ])) > 0]
    start <- mirt(given, 1, item_types(model, given), pars = "values")
    keys <- paste(start$item, start$name)
    is_held <- keys %in% names(banked)
    is_slope <- start$name == "a1"
    start$value[is_held] <- as.numeric(unlist(banked[keys[is_held]]))
    start$est[is_held] <- FALSE
    start$est[start$item == "GROUP"] <- any(is_held)
    if (model == "rasch" && any(is_held)) start[is_slope, c("value", "est")] <- list(start$value[is_slope & is_held][1], FALSE)
    tied <- if (model == "rasch" && !any(is_held)) list(constrain = list(start$parnum[is_slope]))
    fit <- do.call(mirt, c(list(given, 1, item_types(model, given), pars = with_priors(start, !is_held)), tied, exact))
    stopifnot(extract.mirt(fit, "converged"))
    values <- mod2values(fit)
    banked[keys[values$item != "GROUP"]] <<- values$value[values$item != "GROUP"]
    tables <- coef(fit, IRTpars = TRUE)[names(given)]
    list(
      mean = values$value[values$name == "MEAN_1"], sd = sqrt(values$value[values$name == "COV_11"]),
      items = lapply(tables, function(table) unname(table[1, grepl("^(a|b|g)", colnames(table))]))
    )
  })
}

fit_together <- function(model, years, scores) {
  common <- list(scores, 1, factor(years), itemtype = item_types(model, scores))
  invariance <- list(invariance = c(names(scores), "free_means", "free_var"))
  start <- do.call(multipleGroup, c(common, invariance, pars = "values"))
  is_first <- start$group == start$group[1]
  tied <- if (model == "rasch") list(constrain = list(start$parnum[start$name == "a1" & is_first]))
  fit <- do.call(multipleGroup, c(common, invariance, list(pars = with_priors(start, is_first)), tied, exact))
  stopifnot(extract.mirt(fit, "converged"))
  groups <- unname(coef(fit, simplify = TRUE))
  list(means = sapply(groups, function(group) unname(group$means)), sds = sapply(groups, function(group) sqrt(group$cov)))
}

files <- c("3pl" = "guessing.csv", rasch = "responses.csv")
results <- sapply(names(files), simplify = FALSE, function(model) {
  frame <- read.csv(files[[model]])
  scores <- frame[, !names(frame) %in% c("year", "weight", "school")]
  list(fcip = fit_chain(model, frame$year, scores), concurrent = fit_together(model, frame$year, scores))
})
write_json(c(source = paste("mirt", packageVersion("mirt")), results), "item_models.json", digits = 7, auto_unbox = TRUE)
