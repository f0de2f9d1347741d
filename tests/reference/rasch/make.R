# Simulates the scores in this folder and stores what TAM's tam.jml makes of them.
#   cd tests/reference/rasch && Rscript make.R
suppressMessages(library(TAM))
set.seed(4)

simulate <- function(pupils, max_scores, missing_share) {
  theta <- rnorm(pupils, 0, 1.2)
  difficulty <- seq(-1.5, 1.5, length.out = length(max_scores))
  scores <- sapply(seq_along(max_scores), function(i) {
    s <- 0:max_scores[i]
    sapply(theta, function(t) sample(s, 1, prob = exp(s * (t - difficulty[i] + (max_scores[i] - s) / 2))))
  })
  scores[runif(length(scores)) < missing_share] <- NA
  colnames(scores) <- sprintf("i%02d", seq_along(max_scores))
  # tam.jml lets extreme pupils pull on the items, where Winsteps sets them aside, so none is kept.
  raw <- rowSums(scores, na.rm = TRUE)
  scores[raw > 0 & raw < (!is.na(scores)) %*% max_scores, ]
}

fit <- function(name, scores, held = NULL) {
  write.csv(scores, paste0(name, ".csv"), row.names = FALSE, na = "")
  control <- list(conv = 1e-10, convD = 1e-10, convM = 1e-10, maxiter = 5000)
  model <- tam.jml(scores, bias = FALSE, xsi.fixed = held, verbose = FALSE, control = control)
  item_fit <- tam.jml.fit(model, trim_val = NULL)$fit.item
  list(
    thresholds = model$xsi, theta = model$theta,
    infit = item_fit$infitItem, outfit = item_fit$outfitItem,
    infit_z = item_fit$infitItem_t, outfit_z = item_fit$outfitItem_t
  )
}

results <- list(
  binary = fit("binary", simulate(120, rep(1, 8), 0)),
  missing = fit("missing", simulate(120, rep(1, 10), 0.15)),
  partial_credit = fit("partial_credit", simulate(150, c(1, 2, 3, 1, 2, 1, 2), 0.05)),
  anchored = fit("anchored", simulate(120, rep(1, 8), 0), held = cbind(c(2, 4, 7), c(-0.5, 0.6, 1.7)))
)
jsonlite::write_json(results, "tam.json", digits = 7)
