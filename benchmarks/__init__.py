"""Speed, as ratios of pairs that one run measures side by side. Run `make bench`."""
