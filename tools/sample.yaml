# The built-in sample. Items and translations are model-written. `python -m tools.make_sample` writes them into
# eurobench_dagster/sample/ in the upstream layouts.
#
# Each text is `question | option | option ...`. `key` is the right option.
# `faults` plants one in a source's copy: its key, an empty option, a number as a spreadsheet saves it, no row,
# text left in English, two options collapsed into one, or a Redux verdict.

mmlu:
  - item: anatomy/0
    key: D
    en: Which organ pumps blood around the body? | The liver | The kidney | The stomach | The heart
    de: Welches Organ pumpt das Blut durch den Körper? | Die Leber | Die Niere | Der Magen | Das Herz
    fr: Quel organe pompe le sang dans le corps ? | Le foie | Le rein | L'estomac | Le cœur
    es: ¿Qué órgano bombea la sangre por el cuerpo? | El hígado | El riñón | El estómago | El corazón
    bg: Кой орган изпомпва кръвта в тялото? | Черният дроб | Бъбрекът | Стомахът | Сърцето
    hr: Koji organ pumpa krv kroz tijelo? | Jetra | Bubreg | Želudac | Srce
  - item: anatomy/1
    key: A
    en: Which of these is a bone of the leg? | The femur | The collarbone | Both A and B | None of the above
    de: Welcher dieser Knochen gehört zum Bein? | Der Oberschenkelknochen | Das Schlüsselbein | Sowohl A als auch B | Keine der obigen Antworten
    fr: Lequel de ces os appartient à la jambe ? | Le fémur | La clavicule | A et B | Aucune des réponses ci-dessus
    es: ¿Cuál de estos huesos está en la pierna? | El fémur | La clavícula | Tanto A como B | Ninguna de las anteriores
    bg: Коя от тези кости е част от крака? | Бедрената кост | Ключицата | И A, и B | Нито едно от посочените
    hr: Koja je od ovih kostiju dio noge? | Bedrena kost | Ključna kost | I A i B | Ništa od navedenog
  - item: anatomy/2
    key: D
    en: What does blood carry? | Oxygen | Nutrients | Hormones | All of the above
    de: Was transportiert das Blut? | Sauerstoff | Nährstoffe | Hormone | Alle obigen Antworten
    fr: Que transporte le sang ? | De l'oxygène | Des nutriments | Des hormones | Toutes les réponses ci-dessus
    es: ¿Qué transporta la sangre? | Oxígeno | Nutrientes | Hormonas | Todas las anteriores
    bg: Какво пренася кръвта? | Кислород | Хранителни вещества | Хормони | Всички посочени
  - item: anatomy/3
    key: B
    faults: {mmlu_redux/en: multiple_correct_answers}
    en: Which of these is part of the face? | The knee | The nose | The chin | The heel
    de: Was davon gehört zum Gesicht? | Das Knie | Die Nase | Das Kinn | Die Ferse
    fr: Lequel fait partie du visage ? | Le genou | Le nez | Le menton | Le talon
    es: ¿Cuál forma parte de la cara? | La rodilla | La nariz | La barbilla | El talón
    bg: Кое е част от лицето? | Коляното | Носът | Брадичката | Петата
  - item: anatomy/4
    key: C
    faults: {mmmlu/de: key}
    en: Where does oxygen enter the blood? | In the brain | In the bladder | In the lungs | In the spleen
    de: Wo gelangt der Sauerstoff ins Blut? | Im Gehirn | In der Blase | In der Lunge | In der Milz
    fr: Où l'oxygène passe-t-il dans le sang ? | Dans le cerveau | Dans la vessie | Dans les poumons | Dans la rate
    es: ¿Dónde pasa el oxígeno a la sangre? | En el cerebro | En la vejiga | En los pulmones | En el bazo
    bg: Къде кислородът навлиза в кръвта? | В мозъка | В пикочния мехур | В белите дробове | В далака
    hr: Gdje kisik ulazi u krv? | U mozgu | U mjehuru | U plućima | U slezeni
  - item: astronomy/0
    key: D
    en: Which planet is the largest? | Mars | Venus | Earth | Jupiter
    de: Welcher Planet ist der größte? | Mars | Venus | Erde | Jupiter
    fr: Quelle est la plus grande planète ? | Mars | Vénus | La Terre | Jupiter
    es: ¿Cuál es el planeta más grande? | Marte | Venus | La Tierra | Júpiter
    bg: Коя планета е най-голямата? | Марс | Венера | Земята | Юпитер
    hr: Koji je planet najveći? | Mars | Venera | Zemlja | Jupiter
  - item: astronomy/1
    key: A
    en: How many moons does Venus have? | None | One | Two | Three
    de: Wie viele Monde hat die Venus? | Keinen | Einen | Zwei | Drei
    fr: Combien de lunes Vénus a-t-elle ? | Aucune | Une | Deux | Trois
    es: ¿Cuántas lunas tiene Venus? | Ninguna | Una | Dos | Tres
    bg: Колко спътника има Венера? | Нито един | Един | Два | Три
  - item: astronomy/2
    key: D
    faults: {insait/bg: empty}
    en: What is the Sun? | A comet | A planet | A galaxy | A star
    de: Was ist die Sonne? | Ein Komet | Ein Planet | Eine Galaxie | Ein Stern
    fr: Qu'est-ce que le Soleil ? | Une comète | Une planète | Une galaxie | Une étoile
    es: ¿Qué es el Sol? | Un cometa | Un planeta | Una galaxia | Una estrella
    bg: Какво е Слънцето? | Комета | Планета | Галактика | Звезда
  - item: astronomy/3
    key: B
    en: What causes day and night? | The Moon's orbit | The Earth's rotation | The tides | None of the above
    de: Wodurch entstehen Tag und Nacht? | Durch die Mondbahn | Durch die Erddrehung | Durch die Gezeiten | Keine der obigen Antworten
    fr: Qu'est-ce qui cause le jour et la nuit ? | L'orbite de la Lune | La rotation de la Terre | Les marées | Aucune des réponses ci-dessus
    es: ¿Qué causa el día y la noche? | La órbita de la Luna | La rotación de la Tierra | Las mareas | Ninguna de las anteriores
    bg: На какво се дължат денят и нощта? | На орбитата на Луната | На въртенето на Земята | На приливите | Нито едно от посочените
  - item: elementary_mathematics/0
    key: D
    faults: {mmmlu/fr: spreadsheet}
    en: What is 7 times 8? | 15 | 48 | 54 | 56
    de: Wie viel ist 7 mal 8? | 15 | 48 | 54 | 56
    fr: Combien font 7 fois 8 ? | 15 | 48 | 54 | 56
    es: ¿Cuánto es 7 por 8? | 15 | 48 | 54 | 56
    bg: Колко е 7 по 8? | 15 | 48 | 54 | 56
  - item: elementary_mathematics/1
    key: C
    en: Which number is prime? | 9 | 15 | 17 | 21
    de: Welche Zahl ist eine Primzahl? | 9 | 15 | 17 | 21
    fr: Quel nombre est premier ? | 9 | 15 | 17 | 21
    es: ¿Qué número es primo? | 9 | 15 | 17 | 21
    bg: Кое число е просто? | 9 | 15 | 17 | 21
  - item: elementary_mathematics/2
    key: B
    en: What is half of 5? | 2 | 2.5 | 3 | 10
    de: Wie viel ist die Hälfte von 5? | 2 | 2,5 | 3 | 10
    fr: Quelle est la moitié de 5 ? | 2 | 2,5 | 3 | 10
    es: ¿Cuál es la mitad de 5? | 2 | 2,5 | 3 | 10
    bg: Колко е половината от 5? | 2 | 2,5 | 3 | 10
  - item: elementary_mathematics/3
    key: D
    en: What is 3 minus 8? | 11 | 5 | -11 | -5
    de: Wie viel ist 3 minus 8? | 11 | 5 | -11 | -5
    fr: Combien font 3 moins 8 ? | 11 | 5 | -11 | -5
    es: ¿Cuánto es 3 menos 8? | 11 | 5 | -11 | -5
    bg: Колко е 3 минус 8? | 11 | 5 | -11 | -5
  - item: anatomy/0
    split: dev
    key: A
    en: Which organ do we see with? | The eye | The ear | The tongue | The skin
    de: Mit welchem Organ sehen wir? | Mit dem Auge | Mit dem Ohr | Mit der Zunge | Mit der Haut
    fr: Avec quel organe voyons-nous ? | L'œil | L'oreille | La langue | La peau
    es: ¿Con qué órgano vemos? | El ojo | El oído | La lengua | La piel
    bg: С кой орган виждаме? | С окото | С ухото | С езика | С кожата
  - item: anatomy/1
    split: dev
    key: C
    faults: {global_mmlu/es: empty}
    en: What protects the brain? | The ribs | The pelvis | The skull | The kneecap
    de: Was schützt das Gehirn? | Die Rippen | Das Becken | Der Schädel | Die Kniescheibe
    fr: Qu'est-ce qui protège le cerveau ? | Les côtes | Le bassin | Le crâne | La rotule
    es: ¿Qué protege el cerebro? | Las costillas | La pelvis | El cráneo | La rótula
    bg: Какво предпазва мозъка? | Ребрата | Тазът | Черепът | Капачката на коляното
  - item: astronomy/0
    split: dev
    key: B
    en: Which planet is nearest to the Sun? | Saturn | Mercury | Neptune | Earth
    de: Welcher Planet ist der Sonne am nächsten? | Saturn | Merkur | Neptun | Erde
    fr: Quelle planète est la plus proche du Soleil ? | Saturne | Mercure | Neptune | La Terre
    es: ¿Qué planeta está más cerca del Sol? | Saturno | Mercurio | Neptuno | La Tierra
    bg: Коя планета е най-близо до Слънцето? | Сатурн | Меркурий | Нептун | Земята
  - item: elementary_mathematics/0
    split: dev
    key: B
    en: What is 9 plus 4? | 12 | 13 | 14 | 36
    de: Wie viel ist 9 plus 4? | 12 | 13 | 14 | 36
    fr: Combien font 9 plus 4 ? | 12 | 13 | 14 | 36
    es: ¿Cuánto es 9 más 4? | 12 | 13 | 14 | 36
    bg: Колко е 9 плюс 4? | 12 | 13 | 14 | 36
  - item: elementary_mathematics/1
    split: dev
    key: D
    en: How many sides does a hexagon have? | 3 | 4 | 5 | 6
    de: Wie viele Seiten hat ein Sechseck? | 3 | 4 | 5 | 6
    fr: Combien de côtés a un hexagone ? | 3 | 4 | 5 | 6
    es: ¿Cuántos lados tiene un hexágono? | 3 | 4 | 5 | 6
    bg: Колко страни има шестоъгълникът? | 3 | 4 | 5 | 6

passages:
  ferry:
    en: The ferry to the island leaves at dawn. In winter it stays in the harbour, because the lake freezes.
    de: Die Fähre zur Insel legt im Morgengrauen ab. Im Winter bleibt sie im Hafen, weil der See zufriert.
    fr: Le ferry pour l'île part à l'aube. En hiver, il reste au port, car le lac gèle.
    es: El ferri a la isla sale al amanecer. En invierno se queda en el puerto, porque el lago se congela.
    bg: Фериботът за острова тръгва призори. През зимата остава в пристанището, защото езерото замръзва.
  bees:
    en: The school keeps bees on its roof. Each autumn the pupils sell the honey to buy books.
    de: Die Schule hält Bienen auf ihrem Dach. Jeden Herbst verkaufen die Schüler den Honig, um Bücher zu kaufen.
    fr: L'école élève des abeilles sur son toit. Chaque automne, les élèves vendent le miel pour acheter des livres.
    es: La escuela cría abejas en su tejado. Cada otoño los alumnos venden la miel para comprar libros.
    bg: Училището отглежда пчели на покрива си. Всяка есен учениците продават меда, за да купят книги.
  mill:
    en: The old mill burned down and was rebuilt in stone. Today it houses a museum.
    de: Die alte Mühle brannte ab und wurde aus Stein wieder aufgebaut. Heute beherbergt sie ein Museum.
    fr: Le vieux moulin a brûlé et a été reconstruit en pierre. Aujourd'hui, il abrite un musée.
    es: El viejo molino se quemó y se reconstruyó en piedra. Hoy alberga un museo.
    bg: Старата мелница изгоря и беше построена наново от камък. Днес в нея има музей.
  train:
    en: The night train crosses the mountains through a long tunnel. Bicycles travel in the last carriage.
    de: Der Nachtzug durchquert das Gebirge in einem langen Tunnel. Fahrräder reisen im letzten Wagen mit.
    fr: Le train de nuit traverse les montagnes par un long tunnel. Les vélos voyagent dans la dernière voiture.
    es: El tren nocturno cruza las montañas por un largo túnel. Las bicicletas viajan en el último vagón.
    bg: Нощният влак пресича планината през дълъг тунел. Велосипедите пътуват в последния вагон.

belebele:
  - item: ferry#1
    key: B
    en: When does the ferry leave? | At noon | At dawn | At sunset | At midnight
    de: Wann legt die Fähre ab? | Mittags | Im Morgengrauen | Bei Sonnenuntergang | Um Mitternacht
    fr: Quand le ferry part-il ? | À midi | À l'aube | Au coucher du soleil | À minuit
    es: ¿Cuándo sale el ferri? | Al mediodía | Al amanecer | Al atardecer | A medianoche
    bg: Кога тръгва фериботът? | По обяд | Призори | По залез | В полунощ
  - item: ferry#2
    key: C
    en: Why doesn't the ferry sail in winter? | It is being painted | The crew is away | The lake freezes | The wind is strong
    de: Warum fährt die Fähre im Winter nicht? | Sie wird gestrichen | Die Besatzung ist fort | Der See friert zu | Der Wind ist stark
    fr: Pourquoi le ferry ne navigue-t-il pas en hiver ? | On le repeint | L'équipage est absent | Le lac gèle | Le vent est fort
    es: ¿Por qué no navega el ferri en invierno? | Lo están pintando | La tripulación no está | El lago se congela | El viento es fuerte
    bg: Защо фериботът не плава през зимата? | Боядисват го | Екипажът отсъства | Езерото замръзва | Вятърът е силен
  - item: bees#1
    key: B
    en: Where are the bees kept? | In the garden | On the roof | In the cellar | In the forest
    de: Wo werden die Bienen gehalten? | Im Garten | Auf dem Dach | Im Keller | Im Wald
    fr: Où sont les abeilles ? | Dans le jardin | Sur le toit | Dans la cave | Dans la forêt
    es: ¿Dónde están las abejas? | En el jardín | En el tejado | En el sótano | En el bosque
    bg: Къде се отглеждат пчелите? | В градината | На покрива | В мазето | В гората
  - item: bees#2
    key: A
    en: What do the pupils buy? | Books | Flowers | Sweets | Footballs
    de: Was kaufen die Schüler? | Bücher | Blumen | Süßigkeiten | Fußbälle
    fr: Qu'achètent les élèves ? | Des livres | Des fleurs | Des bonbons | Des ballons
    es: ¿Qué compran los alumnos? | Libros | Flores | Dulces | Balones
    bg: Какво купуват учениците? | Книги | Цветя | Бонбони | Топки
  - item: mill#1
    key: B
    en: What destroyed the old mill? | A flood | A fire | A storm | A war
    de: Was zerstörte die alte Mühle? | Ein Hochwasser | Ein Brand | Ein Sturm | Ein Krieg
    fr: Qu'est-ce qui a détruit le vieux moulin ? | Une inondation | Un incendie | Une tempête | Une guerre
    es: ¿Qué destruyó el viejo molino? | Una inundación | Un incendio | Una tormenta | Una guerra
    bg: Какво унищожи старата мелница? | Наводнение | Пожар | Буря | Война
  - item: mill#2
    key: D
    en: What is in the mill today? | A bakery | A hotel | A school | A museum
    de: Was befindet sich heute in der Mühle? | Eine Bäckerei | Ein Hotel | Eine Schule | Ein Museum
    fr: Qu'y a-t-il aujourd'hui dans le moulin ? | Une boulangerie | Un hôtel | Une école | Un musée
    es: ¿Qué hay hoy en el molino? | Una panadería | Un hotel | Una escuela | Un museo
    bg: Какво има днес в мелницата? | Пекарна | Хотел | Училище | Музей
  - item: train#1
    key: B
    en: How does the train cross the mountains? | Over a bridge | Through a tunnel | Along a river | On a ferry
    de: Wie durchquert der Zug das Gebirge? | Über eine Brücke | Durch einen Tunnel | An einem Fluss entlang | Auf einer Fähre
    fr: Comment le train traverse-t-il les montagnes ? | Par un pont | Par un tunnel | Le long d'une rivière | Sur un ferry
    es: ¿Cómo cruza el tren las montañas? | Por un puente | Por un túnel | Junto a un río | En un ferri
    bg: Как влакът пресича планината? | По мост | През тунел | Покрай река | С ферибот
  - item: train#2
    key: C
    en: What travels in the last carriage? | Letters | Horses | Bicycles | Milk
    de: Was reist im letzten Wagen mit? | Briefe | Pferde | Fahrräder | Milch
    fr: Qu'est-ce qui voyage dans la dernière voiture ? | Des lettres | Des chevaux | Des vélos | Du lait
    es: ¿Qué viaja en el último vagón? | Cartas | Caballos | Bicicletas | Leche
    bg: Какво пътува в последния вагон? | Писма | Коне | Велосипеди | Мляко

arc_easy:
  - item: Sample_E1
    key: A
    en: What does water become when it freezes? | ice | steam | salt | sand
    de: Was wird aus Wasser, wenn es gefriert? | Eis | Dampf | Salz | Sand
    fr: Que devient l'eau quand elle gèle ? | de la glace | de la vapeur | du sel | du sable
    es: ¿En qué se convierte el agua al congelarse? | hielo | vapor | sal | arena
    bg: В какво се превръща водата, когато замръзне? | лед | пара | сол | пясък
  - item: Sample_E2
    key: A
    faults: {arcx_easy/es: untranslated}
    en: Which material does a magnet attract? | iron | wood | glass | paper
    de: Welches Material zieht ein Magnet an? | Eisen | Holz | Glas | Papier
    fr: Quel matériau un aimant attire-t-il ? | le fer | le bois | le verre | le papier
    es: ¿Qué material atrae un imán? | el hierro | la madera | el vidrio | el papel
    bg: Кой материал се привлича от магнит? | желязо | дърво | стъкло | хартия
  - item: Sample_E3
    key: C
    en: Which animal lays eggs? | a cat | a cow | a hen
    de: Welches Tier legt Eier? | eine Katze | eine Kuh | ein Huhn
    fr: Quel animal pond des œufs ? | un chat | une vache | une poule
    es: ¿Qué animal pone huevos? | un gato | una vaca | una gallina
    bg: Кое животно снася яйца? | котка | крава | кокошка
  - item: Sample_E4
    key: B
    faults: {arcx_easy/bg: collapsed}
    en: Which part of a plant takes up water? | the flower | the root | the fruit | the seed
    de: Welcher Teil einer Pflanze nimmt Wasser auf? | die Blüte | die Wurzel | die Frucht | der Samen
    fr: Quelle partie d'une plante absorbe l'eau ? | la fleur | la racine | le fruit | la graine
    es: ¿Qué parte de una planta absorbe el agua? | la flor | la raíz | el fruto | la semilla
    bg: Коя част на растението поема вода? | цветът | коренът | плодът | семето
  - item: Sample_E5
    split: validation
    key: D
    en: Which tool measures temperature? | a ruler | a clock | a compass | a thermometer
    de: Womit misst man die Temperatur? | mit einem Lineal | mit einer Uhr | mit einem Kompass | mit einem Thermometer
    fr: Quel instrument mesure la température ? | une règle | une horloge | une boussole | un thermomètre
    es: ¿Qué instrumento mide la temperatura? | una regla | un reloj | una brújula | un termómetro
    bg: Кой уред измерва температурата? | линийка | часовник | компас | термометър
  - item: Sample_E6
    split: validation
    key: B
    en: Which season follows winter? | autumn | spring | summer
    de: Welche Jahreszeit folgt auf den Winter? | Herbst | Frühling | Sommer
    fr: Quelle saison suit l'hiver ? | l'automne | le printemps | l'été
    es: ¿Qué estación sigue al invierno? | el otoño | la primavera | el verano
    bg: Кой сезон идва след зимата? | есен | пролет | лято

arc_challenge:  # okapi_arc has the same items
  - item: Sample_C1
    key: B
    en: Why does a cold glass get wet outside? | It leaks | Vapour condenses on it | It melts | It absorbs light
    de: Warum wird ein kaltes Glas außen nass? | Es ist undicht | Dampf kondensiert daran | Es schmilzt | Es nimmt Licht auf
    fr: Pourquoi un verre froid se mouille-t-il à l'extérieur ? | Il fuit | La vapeur s'y condense | Il fond | Il absorbe la lumière
    es: ¿Por qué se moja por fuera un vaso frío? | Tiene una fuga | El vapor se condensa en él | Se derrite | Absorbe la luz
    bg: Защо студената чаша се овлажнява отвън? | Тече | Парата кондензира по нея | Топи се | Поглъща светлина
  - item: Sample_C2
    key: E
    en: Which of these is a chemical change? | melting | boiling | cutting | freezing | rusting
    de: Was davon ist eine chemische Veränderung? | Schmelzen | Sieden | Schneiden | Gefrieren | Rosten
    fr: Laquelle est une transformation chimique ? | fondre | bouillir | couper | geler | rouiller
    es: ¿Cuál es un cambio químico? | fundirse | hervir | cortarse | congelarse | oxidarse
    bg: Кое от тези е химична промяна? | топене | кипене | рязане | замръзване | ръждясване
  - item: Sample_C3
    key: B
    faults: {m_arc/de: missing}
    en: What can sound not travel through? | water | a vacuum | steel | air
    de: Worin kann sich Schall nicht ausbreiten? | in Wasser | im Vakuum | in Stahl | in Luft
    fr: Où le son ne peut-il pas se propager ? | dans l'eau | dans le vide | dans l'acier | dans l'air
    es: ¿Por dónde no puede viajar el sonido? | por el agua | por el vacío | por el acero | por el aire
    bg: През какво не може да преминава звукът? | вода | вакуум | стомана | въздух
  - item: Sample_C4
    key: A
    en: What stays the same when a stone is taken to the Moon? | its mass | its weight | both mass and weight | neither mass nor weight
    de: Was bleibt gleich, wenn man einen Stein zum Mond bringt? | seine Masse | sein Gewicht | Masse und Gewicht | weder Masse noch Gewicht
    fr: Qu'est-ce qui ne change pas quand on emporte une pierre sur la Lune ? | sa masse | son poids | sa masse et son poids | ni sa masse ni son poids
    es: ¿Qué no cambia al llevar una piedra a la Luna? | su masa | su peso | su masa y su peso | ni su masa ni su peso
    bg: Какво не се променя, когато камък бъде занесен на Луната? | масата му | теглото му | и масата, и теглото | нито масата, нито теглото
  - item: Sample_C5
    key: B
    en: Which gas do plants take in to make sugar? | helium | carbon dioxide | hydrogen | nitrogen
    de: Welches Gas nehmen Pflanzen auf, um Zucker zu bilden? | Helium | Kohlendioxid | Wasserstoff | Stickstoff
    fr: Quel gaz les plantes absorbent-elles pour produire du sucre ? | l'hélium | le dioxyde de carbone | l'hydrogène | l'azote
    es: ¿Qué gas absorben las plantas para producir azúcar? | helio | dióxido de carbono | hidrógeno | nitrógeno
    bg: Кой газ поглъщат растенията, за да произвеждат захар? | хелий | въглероден диоксид | водород | азот
  - item: Sample_C6
    split: validation
    key: C
    en: Which force slows a sliding box? | magnetism | buoyancy | friction | lift
    de: Welche Kraft bremst eine rutschende Kiste? | Magnetismus | Auftrieb | Reibung | Zugkraft
    fr: Quelle force ralentit une caisse qui glisse ? | le magnétisme | la poussée d'Archimède | le frottement | la portance
    es: ¿Qué fuerza frena una caja que se desliza? | el magnetismo | la flotación | el rozamiento | la sustentación
    bg: Коя сила забавя плъзгаща се кутия? | магнетизмът | изтласкващата сила | триенето | подемната сила
  - item: Sample_C7
    split: validation
    key: A
    en: Which source of energy is renewable? | wind | coal | oil | natural gas
    de: Welche Energiequelle ist erneuerbar? | Wind | Kohle | Erdöl | Erdgas
    fr: Quelle source d'énergie est renouvelable ? | le vent | le charbon | le pétrole | le gaz naturel
    es: ¿Qué fuente de energía es renovable? | el viento | el carbón | el petróleo | el gas natural
    bg: Кой източник на енергия е възобновяем? | вятър | въглища | нефт | природен газ
  - item: Sample_C8
    split: train
    key: D
    en: Which material conducts electricity best? | rubber | wool | chalk | copper
    de: Welches Material leitet Strom am besten? | Gummi | Wolle | Kreide | Kupfer
    fr: Quel matériau conduit le mieux l'électricité ? | le caoutchouc | la laine | la craie | le cuivre
    es: ¿Qué material conduce mejor la electricidad? | la goma | la lana | la tiza | el cobre
  - item: Sample_C9
    split: train
    key: A
    en: In which kind of rock are most fossils found? | sedimentary | volcanic | metamorphic | molten
    de: In welchem Gestein findet man die meisten Fossilien? | Sedimentgestein | Vulkangestein | metamorphem Gestein | geschmolzenem Gestein
    fr: Dans quelle roche trouve-t-on le plus de fossiles ? | sédimentaire | volcanique | métamorphique | en fusion
    es: ¿En qué roca se encuentran más fósiles? | sedimentaria | volcánica | metamórfica | fundida

polymath:
  - item: low/0
    key: "18"
    en: A box holds 6 eggs. How many eggs are in 3 boxes?
    de: Eine Schachtel enthält 6 Eier. Wie viele Eier sind in 3 Schachteln?
    fr: Une boîte contient 6 œufs. Combien y a-t-il d'œufs dans 3 boîtes ?
    es: Una caja contiene 6 huevos. ¿Cuántos huevos hay en 3 cajas?
  - item: medium/0
    key: $\frac{1}{2}$
    en: Solve the equation $4x + 1 = 3$.
    de: Lösen Sie die Gleichung $4x + 1 = 3$.
    fr: Résolvez l'équation $4x + 1 = 3$.
    es: Resuelve la ecuación $4x + 1 = 3$.
  - item: high/0
    key: $2\sqrt{2}$
    en: How long is the diagonal of a square whose area is $4$?
    de: Wie lang ist die Diagonale eines Quadrats mit dem Flächeninhalt $4$?
    fr: Quelle est la longueur de la diagonale d'un carré d'aire $4$ ?
    es: ¿Cuánto mide la diagonal de un cuadrado de área $4$?
  - item: top/0
    key: "24"
    en: How many zeros are at the end of $100!$?
    de: Wie viele Nullen stehen am Ende von $100!$?
    fr: Combien de zéros y a-t-il à la fin de $100!$ ?
    es: ¿Cuántos ceros hay al final de $100!$?

# The text is the sentence, and the key its topic. As upstream, the test items are sorted by topic.
sib200:
  - item: "11"
    key: science/technology
    en: The new telescope can detect water in the air of distant planets.
    de: Das neue Teleskop kann Wasser in der Luft ferner Planeten nachweisen.
    fr: Le nouveau télescope peut détecter de l'eau dans l'air de planètes lointaines.
    es: El nuevo telescopio puede detectar agua en el aire de planetas lejanos.
  - item: "4"
    key: science/technology
    en: Engineers have built a battery that charges fully in five minutes.
    de: Ingenieure haben eine Batterie gebaut, die in fünf Minuten voll geladen ist.
    fr: Des ingénieurs ont construit une batterie qui se recharge en cinq minutes.
    es: Unos ingenieros han construido una batería que se carga en cinco minutos.
  - item: "27"
    key: travel
    en: Book the night train early, as the beds sell out in summer.
    de: Buchen Sie den Nachtzug früh, denn im Sommer sind die Betten ausverkauft.
    fr: Réservez tôt le train de nuit, car les couchettes partent vite en été.
    es: Reserve pronto el tren nocturno, porque las literas se agotan en verano.
  - item: "8"
    key: politics
    en: '"We will vote on the budget tomorrow," the minister told parliament.'
    de: „Wir stimmen morgen über den Haushalt ab“, sagte die Ministerin im Parlament.
    fr: « Nous voterons le budget demain », a dit la ministre au parlement.
    es: «Mañana votaremos el presupuesto», dijo la ministra en el parlamento.
  - item: "15"
    key: sports
    en: The goalkeeper saved a penalty in the last minute of the final.
    de: Der Torwart hielt in der letzten Minute des Finales einen Elfmeter.
    fr: Le gardien a arrêté un penalty à la dernière minute de la finale.
    es: El portero paró un penalti en el último minuto de la final.
  - item: "2"
    key: health
    en: Washing your hands often lowers the risk of catching the flu.
    de: Häufiges Händewaschen senkt das Risiko, an Grippe zu erkranken.
    fr: Se laver souvent les mains réduit le risque d'attraper la grippe.
    es: Lavarse las manos a menudo reduce el riesgo de contraer la gripe.
  - item: "31"
    key: geography
    en: The river rises in the mountains and reaches the sea through a wide delta.
    de: Der Fluss entspringt im Gebirge und mündet in einem breiten Delta ins Meer.
    fr: Le fleuve naît dans les montagnes et rejoint la mer par un large delta.
    es: El río nace en las montañas y llega al mar por un amplio delta.
  - item: "19"
    split: dev
    key: entertainment
    en: The band played its old songs to a full theatre.
    de: Die Band spielte ihre alten Lieder vor einem vollen Saal.
    fr: Le groupe a joué ses anciennes chansons devant une salle comble.
    es: El grupo tocó sus viejas canciones ante un teatro lleno.
  - item: "6"
    split: dev
    key: travel
    en: Most hotels near the harbour include breakfast in their price.
    de: Bei den meisten Hotels am Hafen ist das Frühstück im Preis enthalten.
    fr: La plupart des hôtels près du port incluent le petit déjeuner dans leur prix.
    es: La mayoría de los hoteles cerca del puerto incluyen el desayuno en el precio.

# MGSM has the first two.
gsm8k:
  - item: "0"
    key: "15"
    en: Mia reads 5 pages a day. How many pages does she read in 3 days?
    de: Mia liest 5 Seiten am Tag. Wie viele Seiten liest sie in 3 Tagen?
    fr: Mia lit 5 pages par jour. Combien de pages lit-elle en 3 jours ?
    es: Mia lee 5 páginas al día. ¿Cuántas páginas lee en 3 días?
  - item: "1"
    key: "-4"
    en: It is 3 degrees at noon, and 7 degrees colder at night. What is the temperature at night?
    de: Mittags sind es 3 Grad, und nachts ist es 7 Grad kälter. Wie ist die Temperatur in der Nacht?
    fr: Il fait 3 degrés à midi, et 7 degrés de moins la nuit. Quelle est la température la nuit ?
    es: Hace 3 grados al mediodía, y 7 grados menos por la noche. ¿Cuál es la temperatura por la noche?
  - item: "2"
    key: "1,250"
    en: A farm sells 50 crates of 25 apples each. How many apples does it sell?
    de: Ein Hof verkauft 50 Kisten mit je 25 Äpfeln. Wie viele Äpfel verkauft er?
    fr: Une ferme vend 50 caisses de 25 pommes chacune. Combien de pommes vend-elle ?
    es: Una granja vende 50 cajas de 25 manzanas cada una. ¿Cuántas manzanas vende?
