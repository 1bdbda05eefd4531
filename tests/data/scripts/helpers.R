variable_groups <- function(table, height) {
  r <- cor(table, method = "spear")
  distance <- as.dist(1 - abs(r))
  tree <- hclust(distance,
                 method = "average")
  cutree(tree, h = height)
}
