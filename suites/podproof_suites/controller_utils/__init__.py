"""What every controller of pods builds on: expectations, creation and deletion order."""
