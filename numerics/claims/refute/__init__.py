"""The search for a witness. It only proposes points."""
