"""Function words: they are indexed, but only a search that has no other words uses them."""

ENGLISH = """
a about above after again against all almost also am among an and another any anybody anyone
anything are around as at be because been before being below between both but by can cannot could
did do does doing done down during each either else enough etc even ever every everything few for
from further get gets getting go goes going gone got had has have having he her here hers herself
him himself his how however i if in into is it its itself just let lets like many may maybe me
might mine more most much must my myself neither no nor not nothing now of off ok okay on once one
only onto or other others ought our ours ourselves out over own per perhaps please quite rather
really same shall she should since so some somebody someone something still such than thank thanks
that the their theirs them themselves then there these they thing things this those though through
thus to too under unless until up upon us very via want wants was we well went were what whatever
when whenever where whether which while who whom whose why will with within without would yeah yes
yet you your yours yourself
aren couldn didn doesn don hadn hasn haven isn shouldn wasn weren won wouldn d ll m re s t ve
cant didnt doesnt dont im isnt ive thats whats wont
"""

# Without those that are also English words, such as "die", "man" and "war".
GERMAN = """
aber alle als auch auf aus bei beim bis bitte da damit danke dann das dass dein dem den denn der
des dich diese diesem diesen dieser dieses dir doch dort du durch ein eine einem einen einer eines
er es etwas für gibt habe haben hatte hier ich ihr ihre im immer ist ja jetzt kann kannst kein
keine können mal mehr mein meine mich mir mit muss müssen nach nein nicht nichts nie noch nur ob
oder ohne schon sehr sein seine sich sie sind soll über um und uns unser unsere unter vom von vor
wann warum weil welche wenn wer werden wie wieder wir wird wo wurde zu zum zur
"""

RUSSIAN = """
а без бы был была были было быть в вам вас весь во вот все всего вы где да давай даже для до его
ее если есть еще же за зачем здесь и из или им их к как какая какие какой ко когда кто ли меня мне
мой можно мы на над надо нам нас наш не него нет ни них но ну нужно о об он она они оно от очень
по под пожалуйста после почему при про с со спасибо так также там тебя тем то тоже только тут ты у
уже чем через что чтобы эта эти это этого этой этом этот я
"""

# Chinese and Korean are cut into pairs of characters.
CHINESE = """
的 了 是 在 和 我 你 他 她 它 这 那 這 吗 嗎 呢 吧 啊 把 被 也 都 就 好 请 請
我们 我們 你们 你們 他们 他們 这个 這個 那个 那個 一个 一個 一下 什么 什麼 怎么 怎麼 为什 為什
可以 没有 沒有 不是 就是 还是 還是 但是 因为 因為 所以 如果 然后 然後 已经 已經 现在 現在 谢谢
謝謝 好的 帮我 幫我
"""

KOREAN = """
이 그 저 것 수 좀 왜 네 예 더 안 잘 니다 습니 합니 입니 세요 하세 주세 해주 해줘 해요 어요 아요
나요 까요 에서 으로 에게 부터 까지 하는 하고 하면 해서 해야 하지 한다 된다 있다 없다 있는 없는
이다 이거 그거 어떻 떻게 그리 리고 감사 고마 마워
"""

GERMAN_WORDS = frozenset(GERMAN.split())
ALSO_ENGLISH = frozenset({"die", "man", "war", "hat", "bin", "mag"})
"""German function words that are English words too. They are dropped only from a German prompt."""
GERMAN_SIGNS = GERMAN_WORDS | {"mach", "nimm", "weiter", "genau", "gut", "passt", "nochmal"}
"""Any of these shows that a short prompt is German."""
STOPWORDS = GERMAN_WORDS.union(f"{ENGLISH} {RUSSIAN} {CHINESE} {KOREAN}".split())
