# Called by covariates.py, with the file of readings and the file to write.
suppressMessages(library(lme4))

files <- commandArgs(trailingOnly = TRUE)
readings <- read.csv(files[1])
inputs <- c(
  "word_length", "word_frequency", "surprisal",
  "previous_word_length", "previous_word_frequency", "previous_surprisal"
)
readings <- readings[complete.cases(readings[inputs]), ]

compare <- function(measure) {
  rows <- readings[which(readings[[measure]] > 0), ]
  rows$duration <- rows[[measure]]
  rows$predicted <- rows[[paste0("predicted_", measure)]]
  formula <- reformulate(c(inputs, "(1 | reader)", "(1 | token)"), "log(duration)")
  without <- lmer(formula, rows, REML = FALSE)
  with <- lmer(update(formula, . ~ . + log(predicted)), rows, REML = FALSE)
  tokens <- rows[!duplicated(rows$token), ]
  data.frame(
    measure,
    readings = nrow(rows),
    readers = length(unique(rows$reader)),
    words = nrow(tokens),
    aic_drop = round(AIC(without) - AIC(with)),
    slope = round(fixef(with)[["log(predicted)"]], 2),
    explained_by_inputs = round(summary(lm(reformulate(inputs, "log(predicted)"), tokens))$r.squared, 2)
  )
}

measures <- c("first_fixation_duration", "first_pass_duration", "go_past_duration", "total_duration")
write.csv(do.call(rbind, lapply(measures, compare)), files[2], row.names = FALSE, quote = FALSE)
