"""Guesses about English speech: its sentences, and the threads, choices and plans in them."""
