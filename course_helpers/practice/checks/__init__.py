"""The checks and hints: `lecture_NN` holds those whose ids begin with NN."""
