"""What runs above the fake API server: clock, scheduler, kubelet and controller loops."""
