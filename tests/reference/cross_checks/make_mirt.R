# Writes mirt.json: simulated forms, with mirt's fit statistics and pupil scores for items held and population free.
# Run in this folder:  Rscript make_mirt.R
suppressMessages({library(mirt); library(jsonlite)})
set.seed(1)
tops <- c(1, 1, 2, 1, 1, 3, 1, 1, 2, 1, 1, 1)
as_text <- function(scores) apply(ifelse(is.na(scores), ".", scores), 1, paste, collapse = "")

make_case <- function(model, pupils, correlation = 1) {
  type <- ifelse(tops > 1, model, "2PL")
  slopes <- round(rlnorm(length(tops), 0.25, 0.25), 2)
  intercepts <- lapply(tops, function(top) round(sort(rnorm(top), decreasing = TRUE) - 0.5 * (seq_len(top) - 1), 2))
  first <- rnorm(pupils)
  theta <- 0.3 + 1.2 * cbind(first, correlation * first + sqrt(1 - correlation^2) * rnorm(pupils))
  scores <- sapply(seq_along(tops), function(i) {
    x <- slopes[i] * theta[, 1 + i %% 2]
    if (type[i] == "graded") return(rowSums(outer(x + rlogis(pupils), intercepts[[i]], "+") > 0))
    odds <- exp(sweep(outer(x, 0:tops[i]), 2, c(0, intercepts[[i]]), "+"))
    apply(odds, 1, function(row) sample(0:tops[i], 1, prob = row))
  })
  colnames(scores) <- paste0("i", seq_along(tops))

  values <- mirt(scores, 1, type, pars = "values")
  for (i in seq_along(tops)) {
    values$value[values$item == colnames(scores)[i] & values$est] <- c(slopes[i], intercepts[[i]])
  }
  values$est <- values$item == "GROUP"
  fit <- mirt(scores, 1, type, pars = values, quadpts = 121, TOL = 1e-9, verbose = FALSE,
              technical = list(NCYCLES = 20000, theta_lim = c(-10, 10)))
  population <- coef(fit, simplify = TRUE)
  m2 <- M2(fit, calcNull = FALSE, quadpts = 121, theta_lim = c(-10, 10))

  patterns <- rbind(0 * tops, tops, scores[1:38, ])
  patterns[21:40, ][runif(20 * length(tops)) < 0.3] <- NA
  colnames(patterns) <- colnames(scores)
  wle <- fscores(fit, method = "WLE", response.pattern = patterns)
  eap <- fscores(fit, method = "EAP", response.pattern = patterns, quadpts = 121, theta_lim = c(-10, 10))
  # fscores' own error is the curvature of the weighted likelihood; Warm's, and ours, comes from the information.
  information <- testinfo(fit, wle[, 1, drop = FALSE], individual = TRUE)
  list(slopes = slopes, intercepts = lapply(intercepts, I), is_graded = type == "graded", scores = as_text(scores),
       mean = population$means[[1]], sd = sqrt(population$cov[[1]]),
       m2 = m2$M2, df = m2$df, rmsea = m2$RMSEA, srmsr = m2$SRMSR,
       patterns = unname(as_text(patterns)), wle = unname(wle[, 1]), eap = unname(eap[, 1]),
       wle_error = unname(1 / sqrt(rowSums(information * !is.na(patterns)))))
}

write_json(list(
  source = paste("mirt", packageVersion("mirt")),
  gpcm = make_case("gpcm", 500),
  graded = make_case("graded", 500),
  two_dimensional = make_case("gpcm", 800, correlation = 0.2)
), "mirt.json", digits = 10, auto_unbox = TRUE, pretty = TRUE)
