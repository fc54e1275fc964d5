"""One recipe for each trained model. `make train` runs them; the product never imports them."""
