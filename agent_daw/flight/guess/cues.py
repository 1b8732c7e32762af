"""The phrases by which English speakers show what they are doing.

Each table is a regular expression over plain words (see `english.plain`), one alternative or
several to a line. `<` is the start of the sentence, after any "okay so", and `>` is its end.
"""

from __future__ import annotations

import re

from agent_daw.flight.guess.english import vocabulary

_SHORTHAND = {
    "WE": "(i|we)",
    "ADVERB": "((also|still|probably|actually|then|now|do|first|finally|all) )?",
    "GOING": "(am|are) (probably |actually |also )?going to",
    "HELPER": "(is|are|am|was|were|do|does|did|can|could|should|shall|will|would|has|have|ought)",
    "NOUN": r"(i|we|you|it|they|he|she|there|that|this|these|those|the|a|an|my|our|any\w*|people)",
    "FEW": r"(\w+ ){0,4}",
    "SOME": r"(\w+ ){0,9}",
    "OBLIGED": "(need to|have to|have got to|got to|must|should|ought to|had better|would better)",
    "TASK": """(add|apply|arrange|ask|back|book|build|buy|borrow|bump|call|cancel|change|chase|check
        |clean|clear|collect|confirm|contact|create|cut|delete|deploy|document|draft|draw|drop|email
        |file|fill|finish|fix|follow|get|give|hire|implement|install|invite|list|make|measure|merge
        |message|migrate|move|order|patch|pay|phone|pick|ping|post|prepare|print|publish|pull|push
        |put|reach|read|record|refactor|register|release|remove|rename|renew|replace|reply|request
        |reserve|review|rewrite|ring|rip|roll|run|schedule|send|set|share|ship|sign|sketch|speak
        |split|start|submit|swap|switch|talk|tell|test|text|turn|update|upgrade|upload|wire|write)""",
}

_TABLES = {
    # Choices
    "decides": """
        (let us|WE will|WE shall|WE GOING|WE should|WE have to) ADVERB(go|stick|stay|run) (with|for)
        (WE (am|are) ADVERB|< )(going|sticking|staying) (with|for the)|< (go|stick) with
        WE (have )?ADVERB(decided|chosen|chose|settled on|opted|picked|landed on|went with)
        (decision|mind) (is )?made|made (up my mind|a decision|my decision|the call)
        (the|my|our|final) (decision|verdict) is|< (decision|decided|final answer|verdict)
        (that|it|this) is (decided|settled|final|the decision|my decision|the call)|< settled
        < (?!SOME(what|how|where|as|that|way|if|think|know|which|who|why|than|because) it is )SOMEit is( then)? >
        settle (for|on)|opt for|plump for|wins( \\w+){0,2} >|is the (winner|way to go)
        WE (am|are) (choosing|picking|committing to)|WE (choose|pick)|lock (it|that) in
    """,
    "leans": """
        let us|WE ADVERB(will|shall)|WE GOING|WE (am|are) ADVERB\\w+ing|WE would (rather|prefer)
        makes? (more|the most|most) sense|is (the )?(better|best|right|safer)|WE prefer
        has (got )?to be|it will be|the plan is|that is what|that is the (plan|one)|WE should
        is the one|then >
    """,
    "rejects": """
        (let us|WE will|WE (am|are)) not (going (to|with) )?(do|use|go|bother|doing|using|\\w+ing)
        decided against|rul(e|ed|ing) out|is (out|off the table) >|< (forget|scrap|skip) (?!it|that)
        let us (forget|scrap|skip|drop)
    """,
    "option": """
        (WE|you) ADVERB(could|can|might)|(one|first) (option|way|approach|possibility|route|idea)
        option (one|a|1)|either|on (the )?one hand|(thought|thinking) (about|of)|considered
        the (obvious|easy|simple) (option|way|thing|route)
    """,
    "alternative": """
        < or|alternatively|(other|another|second|third) (option|way|approach|possibility|route|choice)
        (the|an|one) alternative|option (two|three|b|c|2|3)|plan b|the other (one )?is
        (on the other hand|otherwise|instead|then again) (WE|you) (could|can)
    """,
    "weighs": """
        (WE|you) ADVERB(could|can|might)|either|whether|(should|shall|do) WE|versus|options?|choices?
        (torn|choose|choosing|decide|deciding|pick|toss up|debating|forth|is) between|question is
        decide|deciding|decision|could (be|go)|comes down to
    """,
    "reversible": """
        (can|could) (always|easily)|change (my|our) minds?|(?<!not )reversible|two way door
        (easy|cheap|trivial|simple) (enough )?to (switch|change|undo|reverse|swap|revert|go back|move)
        (switch|swap|change|revisit|undo) FEWlater
    """,
    "irreversible": """
        no (going|turning|way) back|irreversible|not reversible|one way door|locked in|stuck with
        (hard|difficult|expensive|painful|impossible) to (switch|change|undo|reverse|revert|back out)
        can (not|never) (undo|go back|reverse|change)|permanent|non refundable
    """,
    "nags": """
        still|keep (thinking|coming|wondering|going)|wish|nag\\w*|regret|tempt\\w+|second (thoughts|guess\\w*)
        should have|would have|part of me|miss|bug(s|ging) me
    """,
    # Questions
    "asks": """
        < (what|how|why|when|where|who|which) HELPER (?!not )
        < (how (much|many|long|often|far|big|soon)|what (time|kind|sort|size)|which \\w+) FEWHELPER
        < (what|who) (happens|owns|pays|gets|needs|takes|decides|handles|goes|comes)
        < (is|are|am|was|were|does|did|can|could|should|shall|will|would|has|ought) NOUN
        < (do|have) (i|we|you|they|people)
    """,
    "wonders": """
        (i|me) (ADVERB|am |keep |was )wonder(ing)? (if|whether|how|what|why|who|where|when|which)
        (open|big|real|other|next|main|another|one|the|my) question( \\w+){0,4} (is|remains)|< (open )?question
        (do not (actually |yet )?know|not sure|no idea|unclear|unsure|no clue) (yet )?(if|whether|how (much|many|long)|who|which)
        (find out|ask myself) (if|whether|how|what|who|when)
    """,
    "rhetorical": """
        where (was|were|are) WE|what (else|was i|am i (saying|doing|talking|even)|have i (forgotten|missed))
        you know what|guess what|who (knows|cares|knew|am i kidding|(does|would) (not|that)|wants|needs)
        (is|does|would|was|are|do|did|will) not (it|that|they|you|he|she|we|there)|am i right
        why (not|bother|would|on earth|do (i|we) (always|keep|do this|bother)|am i)|(can|would) you believe
        how (hard|bad|cool|crazy|sad|great|stupid) (can|could|is|would)|what could (possibly )?go wrong
        (is|am) FEW(recording|thing on|mic on)|(that|this) make sense|know what i mean|what is the (point|worst)
        (what|where|who) (is|was) (that|this|my)( \\w+)? >|anything else|what (do|did) (i|you) (know|expect|mean)
        are you (kidding|serious)|what time is it|where did i (put|leave)|why do i say|what is next
    """,
    "tagged": """
        (right|yeah|okay|no|you know|eh|huh) >|HELPER (not )?(it|they|he|she|we|you|i|there) >
    """,
    "shrugs": """
        (nobody|no one|god|who|heaven) knows|of course not|obviously not|beats me|< (nobody|no one|exactly)
    """,
    "unknown": """
        no (idea|clue)|not (actually |yet )?(know|sure|certain|remember|tell)|unsure|unclear|find out|open question
        (need|have|got) to (ask|check|look)|good question|come back to|leave (that|it) open|not (checked|asked)
    """,
    "answers": """
        turns? out|turned out|the answer|that answers|to answer|answered|found (out|it|the)|figured (it )?out
        WE (have )?(checked|looked|asked|confirmed|measured|counted|tested|ran|heard back|worked (it|that) out)
        (it|docs?|page|manual|email|site|website|here|she|he|they) (says?|said|confirmed)|according to
        (i|now) remember(ed)?( now)? >|remembered|(got back to|told) me|that settles|mystery solved|< here (it is|we go)
    """,
    "affirms": "< (yes|yep|no|nope|of course|sure|apparently)|(so|and|think|is) (yes|yeah|no)",
    "supposes": "< (if|because if|unless|whether|maybe|perhaps|suppose)|depends|might|i hope",
    "because": "because|the reason|the cause|due to|the culprit",
    # Threads
    "idea": """
        what if|< (how|what) about|(maybe|perhaps) (WE|you|there|it) (could|should|can|might|ought)
        (WE|you|somebody|someone) (could|might|should) (also|maybe|perhaps|possibly|always try|try)
        (might|would|could) (also )?be (kind of |sort of |pretty |so )?(worth|nice|cool|fun|good|great|neat|interesting|useful|handy|lovely|smart|an idea)
        would not it be|(an|another|one|random|crazy|quick|wild|side|stray|this|other) (idea|thought)
        < (idea|thought|side note|tangent)|occur(s|red) to me|WE (might|may) (want|need) to
        (have been|was|am|keep) (meaning to|toying with)|(was|been) (also )?thinking (WE|about|of|maybe|that WE)
        wonder (if|whether) WE (could|should)|(should|could) (maybe |probably )?(think about|consider|explore)
        (somebody|someone) (could|should|ought)|something to (consider|think about)|worth (considering|exploring|a try)
    """,
    "aside": "reminds me|by the way|speaking of|while i (think|remember)|before i forget|on a side note",
    "returns": """
        (back|returning) (to|on)|as i was saying|(was|started) (saying|to say)|i (mentioned|said) (earlier|before)
        where was i|to finish (that|the|my)|about (that|those)|picking up|circle back
    """,
    "withdraws": """
        < (no )?(scratch|forget|ignore|strike) (that|it)|(bad|terrible|silly|stupid|dumb) idea|< nah
        (already|have) (did|done) (that|it)|no need
    """,
    "chatter": """
        sorry|hang on|hold on|give me a (sec|second|minute|moment)|one sec|bear with|excuse me|let me (think|see)
    """,
    # Plans
    "must": "(WE ADVERB(will )?|< )OBLIGED ADVERB(?!be |have |say|admit|confess|think|know|stop|keep|not )\\w+",
    "will": "(WE ADVERB(will|shall)|WE GOING|let (us|me)|WE (want|plan|intend) to) ADVERB(?!be |not )\\w+",
    "task": """
        (WE ADVERB(will )?OBLIGED|< (need to|got to|must|have to)|WE (will|shall)|WE GOING) ADVERB(go (and )?)?TASK
    """,
    "orders": "< TASK (the|a|an|my|our|that|those|up|out|\\w+ (about|the|to))|(needs?|has|have) to (be \\w+ed|go out|happen|ship)",
    "todo": """
        remind me to|note to self|< (to do|todo)|action items?|(do not|must not|can not) forget to
        (next|first) (step|thing to do|job|task) is|top priority|(is|are) urgent|< (make sure|remember) (to|WE)
        on (the|my) (to do )?list
    """,
    "unready": """
        (needs?|wants?|takes?|requires?|deserves?) FEW(work|thought|thinking|research|design|investigation|digging|fleshing|looking into|figuring|working out)(?! \\w+ing)
        (OBLIGED|want to|yet to|will) ADVERB(figure (\\w+ )?out|work (\\w+ )?out|think (\\w+ )?(about|through)|look into|dig into|research|investigate|flesh|rethink|nail down|understand|sleep on)
        (have|has) not (yet |fully )?(figured|worked (\\w+ )?out|thought|decided|nailed|cracked|solved|got to the bottom)
        (is|are|feels?|still) (\\w+ ){0,2}(vague|fuzzy|hazy|murky|half baked|unresolved|undecided|hand wavy|up in the air|unsolved)
        not (\\w+ )?(sure|clear|happy) (yet )?(about|on|with|how to)|not (there|ready|right|solved|settled) yet|tbd|do not (yet )?know how to
    """,
    "later": """
        some ?day|one day|eventually|at some (point|stage)|down the (road|line|track)|long(er)? term|in the long run
        (in|for) the future|years to come|next (year|quarter|season)|another (year|day|time)|later on|for later
        (version|phase|v) (two|three|2|3)|v2|v3|(later|future|next) (version|release|phase|project)|after (the )?launch
        back ?burner|backlog|wish ?list item|nice to have|(park|shelve|defer|postpone|table) (that|it|this)|let us (park|shelve|defer)
        can wait|not (for )?(right )?now|not this (year|quarter|month|release|time|round)|when (there is|WE have) (more |some )?(time|money)
    """,
    "wishes": "would|could|might|maybe|should|want|will|can|going to|let us|need|is (a |an |one )?(for|\\w+ thing)|park|shelve|wait",
    "past": "used to|ago|last (week|month|year|night|time|summer)|yesterday|back then|WE (was|were|had|did)",
    # Shape
    "links": """
        (ties|tie|tied|feeds|plays) (back |in )?(into|to|with)|(connects?|connected|relates?|related|linked|links) (back )?(to|with)
        same (problem|thing|idea|issue|pattern|reason) (as|with)|goes back to|depends on|similar to
    """,
    "strategic": """
        strateg\\w+|long term|big picture|roadmap|priorit\\w+|goals?|trade ?offs?|direction|invest\\w*|competit\\w+
        vision|growth|growing|business|revenue|positioning|next year|this year|risk of|the bet|overall|years from
    """,
    "philosophical": """
        philosoph\\w+|principles?|meaning|(it|this|that) means to|purpose|believe|fundamental\\w*|ultimately|in a sense
        (whole|real) point|(of|in) life|nature of|human|truth|trust|moral\\w*|ethic\\w+|society|community|the world
        why (i|we) (do|am|are|go|started)|care about|what matters|deep down|when you think about it|essence|freedom|identity
    """,
}

_LEAD_INS = vocabulary("""
    okay so and but well right alright now then oh ah yeah anyway also actually plus like hey wait
""")


def _compile(table: str) -> re.Pattern[str]:
    pattern = "|".join(line.strip() for line in table.strip().splitlines())
    pattern = re.sub("|".join(_SHORTHAND), lambda name: _SHORTHAND[name[0]], pattern)
    pattern = re.sub(r"\((?!\?)", "(?:", re.sub(r"\n\s*", "", pattern))
    return re.compile(f" (?:{pattern}) ")


_CUES = {name: _compile(table) for name, table in _TABLES.items()}


def cues(words: list[str]) -> frozenset[str]:
    """The names of the tables that a sentence's plain words match."""
    start = next((at for at, word in enumerate(words) if word not in _LEAD_INS), len(words))
    line = f" {' '.join([*words[:start], '<', *words[start:]])} > "
    return frozenset(name for name, pattern in _CUES.items() if pattern.search(line))
