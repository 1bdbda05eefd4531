"""Views, figures, HTML and PDF, from the evidence alone."""
