"""Every decision. Nothing here prints, prompts or exits."""
