"""From a song to its worksheet: options, candidates and the plan for the whole song."""
