"""Models, policies, exact solutions and importers. It knows no medicine."""
