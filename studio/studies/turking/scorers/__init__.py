"""The exact checks of the six tasks."""

from studio.studies.turking.scorers import noun_list, nth_item, passage_questions, three_captions

SCORERS = (
    nth_item.nth_item,
    noun_list.noun_list,
    three_captions.three_captions,
    passage_questions.passage_questions,
)
