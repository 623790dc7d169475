# Called by covariates.py, with the file of readings and the file to write.
suppressMessages(library(lme4))

files <- commandArgs(trailingOnly = TRUE)
readings <- read.csv(files[1])
inputs <- c(
  "word_length", "word_frequency", "surprisal",
  "previous_word_length", "previous_word_frequency", "previous_surprisal"
)
readings <- readings[complete.cases(readings[inputs]), ]

position <- c("log(word_id)", "log(words_left)", "I(words_left == 1)")

aic_drop <- function(rows, controls) {
  formula <- reformulate(c(controls, "(1 | reader)", "(1 | token)"), "log(duration)")
  without <- lmer(formula, rows, REML = FALSE)
  with <- lmer(update(formula, . ~ . + log(predicted)), rows, REML = FALSE)
  round(AIC(without) - AIC(with))
}

compare <- function(measure) {
  rows <- readings[which(readings[[measure]] > 0), ]
  rows$duration <- rows[[measure]]
  rows$predicted <- rows[[paste0("predicted_", measure)]]
  tokens <- rows[!duplicated(rows$token), ]
  data.frame(
    measure,
    readings = nrow(rows),
    readers = length(unique(rows$reader)),
    words = nrow(tokens),
    aic_drop = aic_drop(rows, inputs),
    aic_drop_with_position = aic_drop(rows, c(inputs, position)),
    explained_by_inputs = round(summary(lm(reformulate(inputs, "log(predicted)"), tokens))$r.squared, 2)
  )
}

measures <- c("first_fixation_duration", "first_pass_duration", "go_past_duration", "total_duration")
write.csv(do.call(rbind, lapply(measures, compare)), files[2], row.names = FALSE, quote = FALSE)
