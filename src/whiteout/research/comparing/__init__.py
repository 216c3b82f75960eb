"""Methods side by side from one starting model, in both papers' measures and the product's own."""
