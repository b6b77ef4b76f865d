@echo off
rem Double-click this to start whosup. Any arguments go to "whosup serve".
setlocal
title whosup
rem Unlike cd, pushd also reaches a folder on the network.
pushd "%~dp0"
if not exist run.py goto zipped

rem Each is run, and not just looked for: Windows has a "python" that only points to the Store.
set "new_enough=import sys; sys.exit(sys.hexversion < 0x030B0000)"
set "python=py -3"
call %python% -c "%new_enough%" <nul >nul 2>&1
if "%errorlevel%"=="0" goto start
set "python=python"
call %python% -c "%new_enough%" <nul >nul 2>&1
if "%errorlevel%"=="0" goto start
set "python=uv run --no-project --python 3.13 python"
call uv --version <nul >nul 2>&1
if "%errorlevel%"=="0" goto start
echo whosup needs Python 3.11 or later: install it from https://www.python.org/downloads/ and double-click this file again.
goto failed

:zipped
echo Unpack the whole ZIP file first: right-click it, choose Extract All, and double-click this file in the new folder.
goto failed

:start
call %python% run.py serve --open %*
if "%errorlevel%"=="0" exit /b 0

:failed
rem Otherwise the window would close before anyone could read why.
pause
exit /b 1
