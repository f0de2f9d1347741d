"""Says in words which model made the figures."""

from anchorline.report.published import Published

_MOST_NAMED = 12
_WORDS = {
    "3pl": "Pupils can guess, and the figures allow for that",
    "rasch": "All items are taken to measure equally well (the Rasch model)",
    "shaped": "Abilities do not follow a normal curve, so their shape was estimated",
    "tracked": "Forms went to pupils of different ability, and the figures allow for that",
    "routed": "Pupils' first answers chose the rest of their test",
    "adaptive": "Each pupil had items of their own",
}


def model_sentences(published: Published) -> list[str]:
    rows = published.rows("""
        with years as (
            select choice, series, name, list(distinct year order by year) as years
            from model_choices join series using (subject, grade) where not is_pre_post
            group by all
        )
        select choice, list(format('{} in {}', name, array_to_string(years, ', ')) order by series) as places
        from years group by choice""")
    places = {row["choice"]: row["places"] for row in rows}
    sentences = []
    for choice, words in _WORDS.items():
        if own := places.get(choice):
            more = [f"and {len(own) - _MOST_NAMED:,} more series"] * (len(own) > _MOST_NAMED)
            sentences.append(f"{words}: {'; '.join(own[:_MOST_NAMED] + more)}.")
    return sentences
