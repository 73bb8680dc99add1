"""Why a rule broke: further questions to the model, its attention, and what they show."""
