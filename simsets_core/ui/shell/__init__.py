"""What every page stands on: the state of a tab, links, progress and files."""
