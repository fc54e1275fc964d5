@echo off
rem Installs or upgrades Pincite for this account. docs\windows.md is the manual.
setlocal
if not exist "%~dp0runtime\python.exe" goto packed
"%~dp0runtime\python.exe" -B -m pincite_setup %*
set status=%errorlevel%
if "%~1"=="" pause
exit /b %status%

:packed
echo Unpack the whole ZIP first: right-click it and choose Extract All. Then run this from the new folder.
pause
exit /b 1
