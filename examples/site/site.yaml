# yatzy site --rules scandinavian --site examples/site/site.yaml --out public
version: 1
name: Tärningsklubben
languages: {sv: sv.json, fa: false}
language: sv
logo: logo.svg
robot: {name: Robban, picture: robot.svg}
