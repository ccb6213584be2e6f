version: 1
name: {en: Dice Club, fa: باشگاه تاس}
language: fa
strength: 190
colours:
  accent: "#7fe0c0"
  die: ivory
origins: [https://site.example]
