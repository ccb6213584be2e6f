version: 1
languages: {ar: ar.json, fa: false}
language: Arabic
logo: logo.svg
robot: {name: Robo, picture: robot.svg}
sound: false
