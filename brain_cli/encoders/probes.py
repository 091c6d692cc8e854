"""Questions with their answers, on unrelated topics, to check and calibrate a model."""

PAIRS = (
    ("where is the spare key", "The spare house key hangs behind the garage door."),
    ("How do I list open ports?", "Run `ss -tlnp` to see which processes are listening."),
    ("When is the rent due?", "Rent has to reach the landlord by the third of each month."),
    ("oven temperature for focaccia", "Bake the focaccia at 230 degrees for twenty minutes."),
    ("Who painted The Night Watch?", "The Night Watch is a group portrait by Rembrandt."),
    ("why was the release delayed", "We held back the release because the migration failed."),
    ("What is the capital of Peru?", "Lima, on the Pacific coast, is the capital of Peru."),
    ("undo my last commit", "git reset --soft HEAD~1 drops the commit and keeps the changes."),
    ("How far was Sunday's run?", "Ran fourteen kilometres along the canal on Sunday."),
    ("which strings suit my guitar", "The acoustic guitar sounds best with light bronze strings."),
    ("What causes the tides?", "Tides come from the pull of the moon and sun on the oceans."),
    ("passport expiry", "My passport runs out in October, so renew it over the summer."),
    ("What did the vet recommend?", "The vet wants the rabbit on more hay and fewer pellets."),
    ("How does binary search work?", "Binary search halves a sorted range until one item is left."),
    ("best month to sow carrots", "Carrots do best when sown outside in April."),
    ("Which train goes to the coast?", "The 8:12 from platform two runs direct to the seaside."),
    ("What is inflation?", "Inflation is a general rise in prices that erodes buying power."),
    ("fix a dripping tap", "A new rubber washer stopped the kitchen tap from dripping."),
    ("Did she enjoy the film?", "She loved the movie and wants to see it again next week!"),
    ("How many players are in a rugby team?", "Each side in rugby union fields fifteen players."),
    ("gift idea for dad", "Dad keeps mentioning a pair of binoculars for birdwatching."),
    ("When did the Berlin Wall fall?", "The Berlin Wall was opened on 9 November 1989."),
    ("what helps my headaches", "Headaches ease when I drink more water and dim the screen."),
    ("Who approves expenses?", "Expense claims go to the finance lead for sign-off."),
)
QUESTIONS = tuple(question for question, _ in PAIRS)
ANSWERS = tuple(answer for _, answer in PAIRS)

# An export can freeze the length or the script of the text that it was traced with.
AWKWARD = (" ".join(ANSWERS[:8]), "Żółw, 図書館, किताब and C++ v3.1", "a")
