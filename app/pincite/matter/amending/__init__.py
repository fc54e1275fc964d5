"""Read an amendment: its layout, then the role of each reference and quotation, then what that does to a clause."""
