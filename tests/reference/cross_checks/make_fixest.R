# Writes sample.csv, three simulated years of a weighted sample of schools, and fixest.json, its regressions.
# Run in this folder:  Rscript make_fixest.R
suppressMessages({library(fixest); library(data.table); library(jsonlite)})
set.seed(2)
anchors <- paste0("a", 1:10)
difficulty <- setNames(seq(-1.5, 1.5, length.out = 10), sample(anchors))

long <- rbindlist(lapply(2014:2016, function(year) {
  own <- paste0("y", year, "_", 1:8)
  difficulty <- c(difficulty + rnorm(10, 0, 0.15), setNames(rnorm(8, 0, 0.7), own))
  school_means <- rnorm(25, 0.2 * (year - 2014), 0.5)
  rbindlist(lapply(1:250, function(n) {
    school <- sample(25, 1)
    item <- if (n <= 130) c(anchors[year - 2014 + 1:8], own[1:6]) else own
    top <- ifelse(item %in% c("a4", own[2]), 2, 1)
    score <- rbinom(length(item), top, plogis(1.4 * (rnorm(1, school_means[school]) - difficulty[item])))
    data.table(pupil_id = paste0("p", year, "-", n), year, form = if (n <= 130) "anchor" else "main",
               cluster = paste0(year, "-", school), weight = round(runif(1, 1, 4) * (year - 2013), 1),
               item, score, share = score / top)[runif(.N) > 0.07]
  }))
}))
fwrite(dcast(long, pupil_id + year + form + cluster + weight ~ item, value.var = "score"), "sample.csv")

long[, is_anchor := uniqueN(year) >= 2, by = item][, anchor_pupil := as.integer(sum(is_anchor) >= 6), by = pupil_id]
regressions <- function(weights, cluster) {
  regress <- function(year, formula, rows) {
    fit <- feols(formula, rows, weights = weights, cluster = c(cluster, "item"))
    stopifnot(eigen(vcov(fit))$values > 1e-9)
    data.frame(year, estimate = coef(fit), standard_error = se(fit), p_value = pvalue(fit), row.names = NULL)
  }
  list(
    trend = regress(2015:2016, share ~ factor(year) | item, long[is_anchor & anchor_pupil == 1]),
    representativeness = rbindlist(lapply(2014:2016, function(y) {
      both <- long[year == y & !is_anchor][, if (uniqueN(anchor_pupil) == 2) .SD, by = item]
      regress(y, share ~ anchor_pupil | item, both)
    }))
  )
}
write_json(list(
  source = paste("fixest", packageVersion("fixest")),
  plain = regressions(NULL, "pupil_id"),
  weighted = regressions(~weight, "pupil_id"),
  weighted_schools = regressions(~weight, "cluster")
), "fixest.json", digits = 12, auto_unbox = TRUE, pretty = TRUE)
