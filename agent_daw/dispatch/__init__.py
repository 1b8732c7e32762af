"""From a call with its words to an answer: vetting, binding, lanes and delivery."""
