"""What a question names and what kind it is. No pattern reads a question outside this package."""
