"""What every command shares in reaching a verdict: results, blame, known failures, coverage."""
