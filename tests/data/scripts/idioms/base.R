raw <- read.csv("people.csv")
sites <- read.csv("sites.csv", sep = ";")
x <- raw[, 3:8]
for (i in 1:ncol(x)) x[is.na(x[, i]), i] <- mean(x[, i], na.rm = TRUE)
normalize <- function(v) (v - min(v)) / (max(v) - min(v))
pca <- prcomp(as.data.frame(lapply(x, normalize)))
pca$x <- -pca$x
explained <- pca$sdev^2 / sum(pca$sdev^2)
k <- which(cumsum(explained) > 0.8)[1]
write.csv(pca$x[, 1:k], "scores.csv")
write.csv(summary(pca)$importance, "importance.csv")
turned <- varimax(sweep(pca$rotation[, 1:2], 2, pca$sdev[1:2], "*"))

numbers <- raw[, sapply(raw, is.numeric)]
all.numbers <- cor(numbers, use = "pairwise.complete.obs")
but.two <- cor(na.omit(raw[, -c(1, 2)]))
patterned <- cor(raw[, grep("^q", names(raw))], use = "complete.obs")
varying <- cor(x[, apply(x, 2, sd) > 1.2])
trimmed <- prcomp(x[-which(x$q2 < -1), ])
not.high <- cor(x[!(x$q3 > 1), 1:3])
merged <- merge(raw, sites, by = "site")
joined <- cor(merged[, c("q2", "size")], use = "complete.obs")
write.csv(merged[, 1:3], "merged.csv", row.names = FALSE)
labelled <- data.frame(x, row.names = raw$id)
tree <- hclust(dist(scale(labelled)), "ward.D2")
raw$cluster <- cutree(tree, 3)
means <- aggregate(x, by = list(cluster = raw$cluster), FUN = mean)
write.table(means, "means.txt", sep = "\t", quote = FALSE)

set.seed(1)
rows <- sample(1:nrow(x), 0.7 * nrow(x))
trained <- prcomp(x[rows, ], scale. = TRUE)
write.csv(predict(trained, x[-rows, ]), "predicted.csv")

p.values <- c()
for (factors in 1:2) {
  fit <- factanal(x, factors, rotation = "none")
  p.values[factors] <- fit$PVAL
}
write.csv(p.values, "p.csv")
for (site in sort(unique(raw$site))) {
  part <- x[raw$site == site, 1:3]
  write.csv(round(cor(part), 2), paste0("cor_", site, ".csv"))
}
by.site <- lapply(split(x, raw$site), function(rows) cov(rows))
sorted <- cor(x[order(x$q3 > 0, -x$q2), ][1:30, ])
near <- cor(x[mahalanobis(x, colMeans(x), var(x)) < qchisq(0.9, 6), ])
both <- psych::factor.congruence(list(fit, factanal(x, 1)))
spreads <- apply(x, 2, sd)
wide <- cor(x[complete.cases(raw$q1), names(subset(spreads, spreads > 1.2))])
tested <- det(round(psych::corr.test(x)$r, 2))
x$q1[x$q1 > 1] <- 1
colnames(x)[1] <- "capped"
x[, 2:3] <- scale(x[, 2:3])
some <- princomp(~ capped + q2 + q3, data = x, cor = TRUE)
composite <- some$scores %*% (some$sdev^2 / sum(some$sdev^2))
ranking <- data.frame(id = raw$id, composite)[order(composite, decreasing = TRUE), ]
write.csv2(ranking, "ranking.csv")

parts <- svd(as.matrix(x)); rebuilt <- cor(with(parts, u[, 1:3] %*% (d[1:3] * t(v[, 1:3]))))
z <- scale(x); rescaled <- cov(scale(x[1:9, ], attr(z, "scaled:center"), attr(z, "scaled:scale")))
half <- sample(2, nrow(x), replace = T, prob = c(0.3, 0.7)); drawn <- cor(x[half == 2, ])
simulated <- cor(MASS::mvrnorm(20, c(0, 1), matrix(c(2, 1, 1, 3), 2)))
inside <- cor(x[!x$q4 %in% boxplot.stats(x$q4)$out & abs(x$q5) < 2 * IQR(x$q5), ])
coded <- cov(model.matrix(q2 ~ site + q3, raw)[, -1])
line <- lm(q2 ~ q3 + q4, x); left.over <- cor(residuals(line), x$q5)
tabled <- dist(tapply(x$q2, list(raw$site, x$q3 > 0), mean)[, 1])
elbow <- sapply(1:3, function(k) kmeans(z, k, nstart = 2)$tot.withinss)
panel <- function(a, b, ...) print(cor(a, b)); pairs(x[1:4], upper.panel = panel)
round(shown <- cov(x), 2); from.shown <- eigen(shown)
structure <- cor(x, as.matrix(x) %*% from.shown$vectors)
