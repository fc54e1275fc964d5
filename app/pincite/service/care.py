from pincite.service.session import Session


class Care(Session):
    pass
