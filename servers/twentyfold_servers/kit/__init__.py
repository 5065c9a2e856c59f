"""What an author writes a domain with: models, typed tools and their context."""
