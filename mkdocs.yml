site_name: ludens
site_description: Game theory in Python, on the command line and in a browser
use_directory_urls: false

theme:
  name: material
  font: false  # The default would load fonts from another site.
  features: [navigation.footer, content.code.copy]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start here: index.md
  - Tutorials:
      - tutorials/lecturer.md
      - tutorials/experimenter.md
      - tutorials/researcher.md
  - Describe a game:
      - choosing.md
      - guides/writing-games.md
      - guides/tables.md
      - guides/trees.md
      - guides/kinds.md
  - Analyse and teach:
      - guides/analysing.md
      - guides/browser.md
      - guides/teaching.md
      - guides/saving-answers.md
  - Find equilibria:
      - guides/solving.md
      - guides/concepts.md
      - guides/continuous.md
      - guides/solving-trees.md
      - guides/incomplete-information.md
      - guides/signalling.md
      - guides/repeated-games.md
      - guides/stochastic-games.md
      - guides/auctions.md
      - guides/congestion.md
      - guides/poker.md
      - guides/studies.md
  - Play, learn and evolve:
      - guides/strategies.md
      - guides/tournaments.md
      - guides/agents.md
      - guides/ratings.md
      - guides/learning.md
      - guides/evolution.md
      - guides/societies.md
      - guides/reputation.md
      - guides/sweeps.md
  - Study people:
      - guides/predicting.md
      - guides/fitting.md
      - guides/inferring.md
  - Reference:
      - reference/commands.md
      - reference/python.md
      - reference/catalogue.md
      - reference/limits.md
  - Algorithms:
      - algorithms/tables.md
      - algorithms/continuous.md
      - algorithms/trees.md
      - algorithms/markets.md
      - algorithms/repeated-play.md
      - algorithms/learning.md
      - algorithms/evolution.md
      - algorithms/behaviour.md
  - About:
      - peers.md
      - published.md
      - benchmarks.md
      - architecture.md
