"""What a language model adds: facts, typed links and a profile. All of it is checked."""
