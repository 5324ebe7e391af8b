"""Plans: a regimen for each year of healthy life, and exactly what it leads to."""
