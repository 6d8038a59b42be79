from marketscope_app.cli import main

main()
